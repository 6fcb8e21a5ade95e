import { readFileSync } from 'node:fs';
import { decodeText } from '@crowsnest/contracts';
import { errorCode, errorMessage, SetupError } from '@crowsnest/utils';
import { parse } from 'dotenv';

export type Environment = Record<string, string | undefined>;

/** Fills in what the environment lacks from `.env`, so that libraries such as the AWS SDK see it too. */
export function applyEnvFile(environment: Environment = process.env, path = '.env'): void {
  for (const [name, value] of Object.entries(parse(readIfPresent(path)))) environment[name] ||= value;
}

function readIfPresent(path: string): string {
  try {
    return decodeText(readFileSync(path));
  } catch (error) {
    // Python's virtual environments are often folders of this name.
    if (errorCode(error) === 'ENOENT' || errorCode(error) === 'EISDIR') return '';
    throw new SetupError(`Cannot read ${path}: ${errorMessage(error)}`);
  }
}
