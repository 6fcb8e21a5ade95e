import { Keyring } from '@crowsnest/encryption';
import * as z from 'zod';
import type { Environment } from './env-file';
import { parseEnvironment } from './fields';

const KEY_RULE = 'must be 64 hex digits, as from `openssl rand -hex 32`, or several such keys with commas';

const keyring = z
  .string()
  .default('')
  .transform((given, context) => {
    // `docker run --env-file` passes quotes on as part of the value.
    const text = given.replace(/["']/g, '').trim();
    const keys = text.split(/[\s,]+/).filter(Boolean);
    const malformed = keys.findIndex((key) => !/^[\da-f]{64}$/i.test(key));
    if (malformed < 0 && (keys.length > 0 || !text)) return new Keyring(keys);
    const position = keys.length > 1 ? `, but key ${malformed + 1} is not` : '';
    context.addIssue({ code: 'custom', message: KEY_RULE + position });
    return z.NEVER;
  });

export const encryptionFields = z.object({ CROWSNEST_ENCRYPTION_KEY: keyring });

export function readKeyring(environment: Environment): Keyring {
  return parseEnvironment(encryptionFields, environment).CROWSNEST_ENCRYPTION_KEY;
}
