import type { LogLine } from './log-line';

const MAX_FINGERPRINTS = 300;

const VARIABLE_PARTS = /\b[\da-f]{7,}\b|\d+/g;

/** Returns a 32-bit FNV-1a hash that lines share if they differ only in their numbers and ids. */
export function getFingerprint(content: string): number {
  const template = content.replace(VARIABLE_PARTS, '0');
  let hash = 0x811c9dc5;
  for (let index = 0; index < template.length; index++) hash = Math.imul(hash ^ template.charCodeAt(index), 0x01000193);
  return hash >>> 0;
}

/** Returns the fingerprints of the lines that look most like errors, in whichever step they are. */
export function getFingerprints(lines: readonly LogLine[]): number[] {
  const fingerprints = new Set<number>();
  for (const { content } of lines.filter(({ weight }) => weight > 0).sort((a, b) => b.weight - a.weight)) {
    if (fingerprints.add(getFingerprint(content)).size === MAX_FINGERPRINTS) break;
  }
  return [...fingerprints];
}
