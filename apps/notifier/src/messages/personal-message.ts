import { truncate } from '@crowsnest/contracts';
import type { PersonalNotice } from '@crowsnest/entities';
import { stripControlCharacters, toSingleLine } from './text';
import type { Message } from './types';

const MAX_LISTED = 20;
const MAX_HEADLINE_CHARACTERS = 200;

export function buildPersonalMessage(notices: readonly [PersonalNotice, ...PersonalNotice[]], base: string): Message {
  const [first, ...others] = notices;
  const settings = { label: 'Choose which mail you get', url: `${base}/settings/account` };
  const getHeadline = ({ headline }: PersonalNotice): string =>
    truncate(toSingleLine(headline), MAX_HEADLINE_CHARACTERS);
  if (others.length === 0) {
    const lines = first.lines.filter(Boolean).map(stripControlCharacters);
    const links = [{ label: 'Open it', url: base + first.path }, settings] as const;
    return { tone: 'plain', headline: getHeadline(first), lines, links };
  }
  const listed = notices.slice(0, MAX_LISTED).map((notice) => `• ${getHeadline(notice)}\n  ${base}${notice.path}`);
  return {
    tone: 'plain',
    headline: `${getHeadline(first)}, and ${others.length} more`,
    lines: notices.length > MAX_LISTED ? [...listed, `and ${notices.length - MAX_LISTED} more`] : listed,
    links: [settings],
  };
}
