import { decodeText, describeFieldError, validate } from '@crowsnest/contracts';
import { errorMessage, SetupError } from '@crowsnest/utils';
import { readFileSync } from 'node:fs';
import { isIP } from 'node:net';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import * as z from 'zod';
import type { Environment } from './env-file';

export const flag = z.stringbool({ error: 'must be true or false' });

export const list = z.string().transform((text) =>
  text
    .split(',')
    .map((item) => item.trim())
    .filter(Boolean),
);

export const webUrl = z
  .url({ protocol: /^https?$/, error: 'must be an http or https URL' })
  .transform((url) => url.replace(/\/+$/, ''));

export const fileContents = z.string().transform((path, context) => {
  try {
    return decodeText(readFileSync(expandHome(path)));
  } catch (error) {
    context.addIssue({ code: 'custom', message: `cannot be read: ${errorMessage(error)}` });
    return z.NEVER;
  }
});

/** A token is sent in an HTTP header, so it must be ASCII. */
export const token = z.string().regex(/^[\x21-\x7e]+$/, 'must be printable ASCII, with no spaces');

export const awsRegion = z.string().regex(/^[a-z][a-z\d-]*$/, 'must be a region such as eu-west-1');

export function wholeNumber(min: number, max: number): z.ZodType<number> {
  return z
    .string()
    .refine((text) => /^\d+$/.test(text) && Number(text) >= min && Number(text) <= max, {
      error: `must be a whole number from ${min} to ${max}`,
    })
    .transform(Number);
}

export const decimal = z
  .string()
  .regex(/^\d{1,9}([.,]\d+)?$/, 'must be a number, 0 or more')
  .transform((text) => Number(text.replace(',', '.')));

/** Returns an error for each pair whose first setting is given without its second. */
export function findMissingDependencies(
  dependencies: readonly (readonly [string, string])[],
  given: Environment,
): string[] {
  return dependencies
    .filter(([name, needed]) => given[name] && !given[needed])
    .map(([name, needed]) => `${needed} is required with ${name}`);
}

export function caseInsensitiveEnum<const Words extends readonly string[]>(words: Words): z.ZodType<Words[number]> {
  return z.string().toLowerCase().pipe(z.enum(words));
}

/** The server's address, data folder and admin token. Client commands read these settings too. */
export const locationFields = {
  HOST: z
    .string()
    .refine((host) => isIP(host) > 0 || /^[\w.-]+$/.test(host), 'must be an IP address or a host name')
    .default('127.0.0.1'),
  PORT: wholeNumber(0, 65_535).default(8080),
  CROWSNEST_DATA_DIR: z
    .string()
    .prefault('~/.crowsnest')
    .transform((path) => resolve(expandHome(path))),
  CROWSNEST_ADMIN_TOKEN: token.optional(),
};

/** No shell expands `~` in a `.env` file. */
function expandHome(path: string): string {
  return /^~([/\\]|$)/.test(path) ? join(homedir(), path.slice(1)) : path;
}

/** The address at which this machine reaches a server that listens on `host`. */
export function localUrl(host: string, port: number, usesTls = false): string {
  const reachable = host === '0.0.0.0' ? '127.0.0.1' : host === '::' ? '::1' : host;
  return `${usesTls ? 'https' : 'http'}://${reachable.includes(':') ? `[${reachable}]` : reachable}:${port}`;
}

/**
 * Reports all errors at once, and never includes a value, which could be a secret. An empty variable counts as unset.
 */
export function parseEnvironment<T>(
  schema: z.ZodType<T>,
  environment: Environment,
  crossCheck: (given: Environment) => string[] = () => [],
): T {
  const given = Object.fromEntries(
    Object.entries(environment).map(([name, value]) => [name, value?.trim() || undefined]),
  );
  const result = validate(schema, given);
  const errors = [...(result.errors ?? []).map(describeFieldError), ...crossCheck(given)];
  if (!result.errors && errors.length === 0) return result.value;
  throw new SetupError(['Bad settings:', ...errors].join(errors.length > 1 ? '\n  ' : ' '));
}
