import { LIMITS } from '../limits';

export class JsonError extends Error {
  constructor(
    message: string,
    /** Which top-level value, counted from 1. */
    readonly value: number,
    /** The line on which that value starts. */
    readonly line: number,
    /** If the value is an array, the element that holds the error, counted from 1. */
    readonly element?: number,
  ) {
    super(message);
  }
}

export interface JsonValue {
  readonly value: unknown;
  readonly line: number;
}

interface Span {
  readonly text: string;
  readonly end: number;
  /** Where in `text` each element of a top-level array starts. */
  readonly elementStarts: readonly number[];
  readonly tooDeep: boolean;
}

/**
 * Yields each top-level value of a JSON document, of NDJSON, or of documents in a row as `jq` prints them.
 * Depth is checked before anything is built. Integers that a double cannot hold, such as 64-bit ids, become strings.
 */
export function* jsonValues(text: string): Generator<JsonValue> {
  let line = 1;
  let count = 0;
  let counted = 0;
  for (let start = skipBlanks(text, 0); start < text.length;) {
    for (; counted < start; counted++) if (text[counted] === '\n') line++;
    const span = readSpan(text, start);
    count++;
    if (span.tooDeep) throw new JsonError(`is nested deeper than the limit of ${LIMITS.jsonDepth}`, count, line);
    yield { value: parse(span, count, line), line };
    start = skipBlanks(text, span.end);
  }
}

function skipBlanks(text: string, from: number): number {
  let index = from;
  // `trim` also takes the byte order marks that joining files leaves between values.
  while (index < text.length && text.charAt(index).trim() === '') index++;
  return index;
}

const TOKEN = /["{}[\],]|(?<=[\s:,[])-?\d{16,}(?=\s*[,}\]])/g;

function readSpan(text: string, start: number): Span {
  const isArray = text[start] === '[';
  if (!isArray && text[start] !== '{') return readRestOfLine(text, start);

  const elementStarts = isArray ? [1] : [];
  let rewritten = '';
  let copied = start;
  let depth = 0;
  let end = text.length;
  TOKEN.lastIndex = start;
  for (let match = TOKEN.exec(text); match; match = TOKEN.exec(text)) {
    const [token] = match;
    if (token === '"') {
      TOKEN.lastIndex = endOfString(text, match.index);
    } else if (token === '{' || token === '[') {
      if (++depth > LIMITS.jsonDepth) return { text: '', end, elementStarts, tooDeep: true };
    } else if (token === '}' || token === ']') {
      if (--depth > 0) continue;
      end = TOKEN.lastIndex;
      break;
    } else if (token === ',') {
      if (isArray && depth === 1) elementStarts.push(rewritten.length + TOKEN.lastIndex - copied);
    } else if (!Number.isSafeInteger(Number(token))) {
      rewritten += `${text.slice(copied, match.index)}"${token}"`;
      copied = TOKEN.lastIndex;
    }
  }
  return { text: rewritten + text.slice(copied, end), end, elementStarts, tooDeep: false };
}

function readRestOfLine(text: string, start: number): Span {
  const lineBreak = text.indexOf('\n', start);
  const end = lineBreak < 0 ? text.length : lineBreak;
  return { text: text.slice(start, end), end, elementStarts: [], tooDeep: false };
}

function endOfString(text: string, openingQuote: number): number {
  for (let quote = text.indexOf('"', openingQuote + 1); quote >= 0; quote = text.indexOf('"', quote + 1)) {
    let backslashes = 0;
    while (text[quote - 1 - backslashes] === '\\') backslashes++;
    if (backslashes % 2 === 0) return quote + 1;
  }
  return text.length;
}

function parse(span: Span, count: number, line: number): unknown {
  try {
    return JSON.parse(span.text);
  } catch (error) {
    // V8 quotes the text around a stray token, which may hold a secret.
    const cause = (error as SyntaxError).message.replace(/, (\.\.\.)?".*$/s, '');
    throw new JsonError(`is not valid JSON: ${cause}`, count, line, findInvalidElement(span));
  }
}

function findInvalidElement({ text, elementStarts }: Span): number | undefined {
  for (const [index, start] of elementStarts.entries()) {
    const next = elementStarts[index + 1];
    try {
      JSON.parse(next === undefined ? `[${text.slice(start)}` : text.slice(start, next - 1));
    } catch {
      return index + 1;
    }
  }
  return undefined;
}
