/** The keys in the index of names are a lower-cased name, `#` and an id. */
import { isPattern, toFingerprint } from '@crowsnest/contracts';

/** Returns the text with which the keys of all repositories in the scope start. A scope is a name or a pattern. */
export function getKeyPrefix(scope: string): string {
  return toFingerprint(isPattern(scope) ? scope.slice(0, scope.indexOf('*')) : `${scope}#`);
}

/**
 * Returns the prefixes of the keys that can be in `scope` and in one of `anyOf`, and can follow the key `after`. They do
 * not overlap, and are in the order of the index.
 */
export function planKeyPrefixes(scope: string, anyOf: readonly string[], after = ''): string[] {
  const required = getKeyPrefix(scope);
  const candidates = anyOf
    .map(getKeyPrefix)
    .map((prefix) => (required.startsWith(prefix) ? required : prefix))
    .filter((prefix) => prefix.startsWith(required) && (after.startsWith(prefix) || compareKeys(prefix, after) > 0));

  const prefixes: string[] = [];
  for (const prefix of candidates.sort(compareKeys)) {
    const previous = prefixes.at(-1);
    if (previous === undefined || !prefix.startsWith(previous)) prefixes.push(prefix);
  }
  return prefixes;
}

/** DynamoDB sorts by UTF-8 bytes, and JavaScript by UTF-16 units. */
function compareKeys(a: string, b: string): number {
  return Buffer.compare(Buffer.from(a), Buffer.from(b));
}
