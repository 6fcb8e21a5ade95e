import { decodeText } from '@crowsnest/contracts';
import { parseJson } from '@crowsnest/platform';

/** Parses once, on demand. A form is known by its first bytes, not its content type: `curl -d` calls JSON a form. */
export function lazyPayload(body: Buffer): () => unknown {
  let payload: unknown;
  return () => {
    if (payload !== undefined) return payload;
    const text = decodeText(body);
    return (payload = parseJson(/^\w+=/.test(text) ? (new URLSearchParams(text).get('payload') ?? '') : text) ?? {});
  };
}
