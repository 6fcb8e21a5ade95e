import { decodeText } from '@crowsnest/contracts';
import { parseJson } from '@crowsnest/platform';

/**
 * Parses the body once, on demand. A form is detected by its first bytes, because `curl -d` sends JSON with a form's
 * content type.
 */
export function lazyPayload(body: Buffer): () => unknown {
  let payload: unknown;
  return () => {
    if (payload !== undefined) return payload;
    const text = decodeText(body);
    return (payload = parseJson(/^\w+=/.test(text) ? (new URLSearchParams(text).get('payload') ?? '') : text) ?? {});
  };
}
