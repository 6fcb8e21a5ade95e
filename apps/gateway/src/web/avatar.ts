import { hash } from 'node:crypto';

/** Returns an SVG that depends only on the name, so it does not reveal whether the account exists. */
export function renderAvatar(login: string): string {
  const hue = parseInt(hash('sha1', login.toLowerCase()).slice(0, 4), 16) % 360;
  const initials = (login.match(/(?<![a-z\d])[a-z\d]/gi) ?? ['?']).slice(0, 2).join('').toUpperCase();
  const label = `<text x="32" y="42" font-family="sans-serif" font-size="28" font-weight="600" text-anchor="middle" fill="#fff">${initials}</text>`;
  return `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 64 64"><path d="M0 0h64v64H0z" fill="hsl(${hue} 38% 42%)"/>${label}</svg>`;
}
