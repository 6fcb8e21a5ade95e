import * as z from 'zod';

const MAX_HEADERS = 20;
const MAX_CHARACTERS = 8_000;
const HEADER_NAME = /^[\w!#$%&'*+.^`|~-]{1,100}$/;
/** These frame the request, describe its body, or carry its signature and trace. */
const RESERVED_NAME =
  /^(host|connection|keep-alive|upgrade|expect|te|trailer|transfer-encoding|traceparent|content-(length|type|encoding)|proxy-.*|webhook-.*)$/i;

/** No error repeats a value, or a malformed name, which may be a whole header with its value. */
export const channelHeadersSchema = z
  .record(z.string(), z.union([z.string(), z.number()], { error: 'must be text' }), {
    error: 'must be an object of names and values',
  })
  .transform((given, context): Record<string, string> => {
    const headers = Object.entries(given).map(([name, value]) => [name.trim(), String(value).trim()] as const);
    const message = findProblem(headers);
    if (message) context.addIssue({ code: 'custom', message });
    return Object.fromEntries(headers);
  });

function findProblem(headers: readonly (readonly [name: string, value: string])[]): string | undefined {
  if (headers.length > MAX_HEADERS) return `must be at most ${MAX_HEADERS} headers`;
  if (headers.flat().join('').length > MAX_CHARACTERS) return `must be at most ${MAX_CHARACTERS} characters in all`;
  const seen = new Set<string>();
  for (const [name, value] of headers) {
    if (!HEADER_NAME.test(name)) return 'must have names such as X-Api-Key, without spaces or colons';
    if (RESERVED_NAME.test(name)) return `must not set ${name}, because the request or its signature depends on it`;
    if (seen.has(name.toLowerCase())) return `must not set ${name} twice`;
    if (!/^[\t -~]+$/.test(value)) return `must give ${name} a value of printable ASCII characters, on one line`;
    seen.add(name.toLowerCase());
  }
  return undefined;
}

/** Reads lines such as `X-Api-Key: 123`. Returns undefined if one has no colon, or a name repeats. */
export function parseHeaderLines(lines: readonly string[]): Record<string, string> | undefined {
  const headers = new Map<string, string>();
  for (const line of lines.filter((text) => text.trim())) {
    const colon = line.indexOf(':');
    const name = line.slice(0, colon).trim();
    if (colon < 0 || headers.has(name)) return undefined;
    headers.set(name, line.slice(colon + 1).trim());
  }
  return Object.fromEntries(headers);
}
