/* eslint-disable no-control-regex -- Logs are full of terminal escapes. */

/** `gh run view --log` names the job and the step before the time. */
const GH_PREFIX = /^[^\t]+\t[^\t]+\t\uFEFF?\d{4}-\d\d-\d\dT[\d:.]+Z ?/;

/** What GitHub, GitLab and Jenkins put before each line. */
const TIMESTAMP = /^\uFEFF?(?:\d{4}-\d\d-\d\dT[\d:.]+Z(?: [\da-f]{2}[OE][ +]| |$)|\[\d{4}-\d\d-\d\dT[\d:.]+Z\] )/;

/** Control sequences, the strings of links and of Buildkite's timestamps, and Jenkins's hidden notes. */
const ESCAPE = /\x1b(?:\[8mha:[^\x1b]*|\[[0-?]*[ -/]*[@-~]|[\]_][^\x07\x1b]*(?:\x07|\x1b\\)|[(-+].|[=>78M])/g;
const RED = /\x1b\[(?:\d+;)*(?:31|91|41|101|38;5;(?:1|9|160|196))(?:;\d+)*m(?:\x1b\[[\d;]*m)*\s*[^\s\x1b]/;
const HIDDEN_MARK = /(?:travis_(?:fold|time):(?:start|end):|section_(?:start|end):\d+:)[^\r]*(?:\r|$)/g;

/** Prefixes of the tools that relay another tool's output: BuildKit, Compose, Turborepo, pnpm, Ant and Gulp. */
const RELAY_PREFIX =
  /^(?:#\d+ \d+\.\d+ |\d+\.\d{1,3} (?=\D)|[\w.-]+[_-]\d+ +\| |[@\w/.-]+:(?:build|test|lint|typecheck)[\w:-]*:(?: |$)|[\w.-]+\/[\w./-]+ (?:build|test|lint)[\w:-]*:(?: |$)|\[(?:junit\w*|javac?|exec|testng|\d\d:\d\d:\d\d|\d+)\] |\d\d:\d\d:\d\d )\s*/;

/** Bytes that are not text decode to replacement and control characters. */
const NOT_TEXT = /[\x00-\x06\x0e-\x19\ufffd]/;

/** Patterns see only this much of a line, which bounds the time that they take. */
const MAX_CONTENT_LENGTH = 600;

/** Removes the timestamp, and restores the colour codes that `gh run view --log` spells out. */
export function toRawText(line: string): string {
  const timestamp = TIMESTAMP.exec(line) ?? (line.includes('\t') ? GH_PREFIX.exec(line) : null);
  const raw = timestamp ? line.slice(timestamp[0].length) : line;
  return raw.includes('^[[') ? raw.replaceAll('^[[', '\x1b[') : raw;
}

export function isRed(raw: string): boolean {
  return raw.includes('\x1b') && RED.test(raw);
}

/** Returns what a terminal would show of the line. */
export function toVisibleText(raw: string): string {
  const text = (raw.includes('\x1b') ? raw.replace(ESCAPE, '') : raw).trimEnd();
  if (!text.includes('\r') && !text.includes('travis_') && !text.includes('section_')) return text;
  const unmarked = text.replace(HIDDEN_MARK, '');
  return unmarked.slice(unmarked.trimEnd().lastIndexOf('\r') + 1).trimEnd();
}

export function isBinary(text: string): boolean {
  return NOT_TEXT.test(text) && text.split(NOT_TEXT).length > 4 + text.length / 8;
}

export function toContent(text: string): string {
  const content = text.trimStart().slice(0, MAX_CONTENT_LENGTH);
  const prefix = RELAY_PREFIX.exec(content);
  return prefix ? content.slice(prefix[0].length) : content;
}
