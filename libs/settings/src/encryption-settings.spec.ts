import { randomBytes } from 'node:crypto';
import { Keyring } from '@crowsnest/encryption';
import { describe, expect, it } from 'vitest';
import { readSettings } from '.';

const [first, second] = [randomBytes(32).toString('hex'), randomBytes(32).toString('hex')];
const read = (value) => readSettings({ CROWSNEST_ENCRYPTION_KEY: value }).keyring;

describe('CROWSNEST_ENCRYPTION_KEY', () => {
  it.each([
    ['commas', `${first},${second}`],
    ['upper case', `${first},${second}`.toUpperCase()],
    ['spaces and a line break', ` ${first} , ${second}\r\n`],
    ['a key on each line', `${first}\n${second}\n`],
    ['quotes around the list', `"${first}, ${second}"`],
    ['quotes around each key', `'${first}','${second}'`],
    ['a repeated key and a trailing comma', `${first},${second},${first},`],
  ])('accepts %s', (_, value) => {
    const { currentKeyId, oldKeyIds } = read(value);
    expect([currentKeyId, ...oldKeyIds]).toEqual([first, second].map((key) => new Keyring([key]).currentKeyId));
  });

  it.each([undefined, '', '""'])('is unset if it is %o', (value) => {
    expect(read(value).currentKeyId).toBeUndefined();
  });

  it.each([
    ['too short', first.slice(1), /commas$/],
    ['too long', `${first}0`, /commas$/],
    ['in base64', Buffer.from(first, 'hex').toString('base64'), /commas$/],
    ['only a comma', ',', /commas$/],
    ['mistyped in a list', `${first},${second.slice(1)}g`, /but key 2 is not$/],
  ])('refuses a key that is %s, without showing it', (_, value, ending) => {
    expect(() => read(value)).toThrow(/^Bad settings: CROWSNEST_ENCRYPTION_KEY must be 64 hex digits/);
    expect(() => read(value)).toThrow(ending);
    expect(() => read(value)).not.toThrow(/[\w+/]{30}/);
  });
});
