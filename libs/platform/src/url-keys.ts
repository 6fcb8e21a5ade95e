import { hash, randomBytes } from 'node:crypto';

/** The key goes into a URL, and only its hash is stored. */
export function createKey(): { key: string; keyHash: string } {
  const key = randomBytes(16).toString('hex');
  return { key, keyHash: hashKey(key) };
}

export function hashKey(key: string): string {
  return hash('sha256', key).slice(0, 32);
}
