import { randomBytes, webcrypto } from 'node:crypto';
import { describe, expect, it } from 'vitest';
import { DecryptionError, Keyring } from './keyring';

const [oldKey, newKey] = [randomBytes(32).toString('hex'), randomBytes(32).toString('hex')];
const [none, old, rotating, rotated] = [[], [oldKey], [newKey, oldKey], [newKey]].map((keys) => new Keyring(keys));
const place = { id: 'channel/1/url', description: 'the test' };

describe('Keyring', () => {
  it.each(['https://hooks.example/T0/secret', '', 'pässwörd 🔑\n', 'crowsnest:plain:x', old.encrypt('x', place)])(
    'returns a secret as it was given, with or without a key (%#)',
    (secret) => {
      expect(old.decrypt(old.encrypt(secret, place), place)).toBe(secret);
      expect(none.decrypt(none.encrypt(secret, place), place)).toBe(secret);
      expect(old.decrypt(old.reencrypt(none.encrypt(secret, place), place), place)).toBe(secret);
    },
  );

  it('stores a secret unchanged without a key, and differently each time with one', () => {
    expect(none.encrypt('secret', place)).toBe('secret');
    expect(old.encrypt('secret', place)).not.toBe(old.encrypt('secret', place));
  });

  it('writes the documented format, which Web Crypto decrypts', async () => {
    const [, algorithm, keyId, encoded] = old.encrypt('secret', place).split(':');
    const payload = Buffer.from(encoded, 'base64url');
    const key = await webcrypto.subtle.importKey('raw', Buffer.from(oldKey, 'hex'), 'AES-GCM', false, ['decrypt']);
    const parameters = { name: 'AES-GCM', iv: payload.subarray(0, 12), additionalData: Buffer.from(place.id) };
    const secret = Buffer.from(await webcrypto.subtle.decrypt(parameters, key, payload.subarray(12))).toString();
    const digest = Buffer.from(await webcrypto.subtle.digest('SHA-256', Buffer.from(oldKey, 'hex'))).toString('hex');
    expect([algorithm, keyId, secret]).toEqual(['aes-256-gcm', digest.slice(0, 16), 'secret']);
  });

  it('moves a secret to the newest key, once', () => {
    const moved = rotating.reencrypt(old.encrypt('secret', place), place);
    expect(rotated.decrypt(moved, place)).toBe('secret');
    expect(rotating.reencrypt(moved, place)).toBe(moved);
    expect(old.canDecrypt(moved, place)).toBe(false);
  });

  it('names the key that is missing by its id', () => {
    const stored = old.encrypt('secret', place);
    expect(() => none.decrypt(stored, place)).toThrow(`${old.currentKeyId}, but CROWSNEST_ENCRYPTION_KEY is not set`);
    expect(() => rotated.decrypt(stored, place)).toThrow(`does not hold it (it holds ${rotated.currentKeyId})`);
  });

  it('refuses a secret that was moved, changed or cut short', () => {
    const stored = old.encrypt('secret', place);
    expect(() => old.decrypt(stored, { ...place, id: 'channel/2/url' })).toThrow(/copied from another place/);
    for (let at = 'crowsnest:aes-256-gcm:'.length; at < stored.length - 1; at++) {
      const changed = stored.slice(0, at) + (stored[at] === 'a' ? 'b' : 'a') + stored.slice(at + 1);
      expect(() => old.decrypt(changed, place)).toThrow(DecryptionError);
      expect(() => old.decrypt(stored.slice(0, at), place)).toThrow(DecryptionError);
    }
  });
});
