import { ROUTES } from '@crowsnest/contracts';
import { ApiClient } from '../client/api-client';
import { CliError, ExitCode } from '../output/cli-error';
import { formatCount } from '../output/print';
import { ConfigFile } from './config-file';
import { planChanges } from './plan';
import type { Change } from './section';

const VERBS = { create: '+', update: '~', delete: '-' } as const;

export interface ApplyOptions {
  readonly dryRun?: boolean;
  readonly prune?: boolean;
}

export interface ApplyListener {
  readonly onChange: (change: Change) => void;
  readonly onNote: (note: string) => void;
}

/** Each change is one request, so an apply that is cut short is finished by running it again. */
export async function applyConfig(
  client: ApiClient,
  file: ConfigFile,
  { dryRun, prune = false }: ApplyOptions,
  { onChange, onNote }: ApplyListener,
): Promise<Change[]> {
  await assertAdmin(client);
  const { steps, notes } = await planChanges(client, file, prune);
  notes.forEach(onNote);
  for (const [index, { change, run }] of steps.entries()) {
    try {
      if (!dryRun) (await run())?.forEach(onNote);
    } catch (error) {
      if (error instanceof CliError)
        error.message = `Cannot ${change.action} ${change.section} ${change.name}: ${error.message}\n${index} of ${steps.length} changes have been made. Applying the file again makes the rest.`;
      throw error;
    }
    onChange(change);
  }
  return steps.map(({ change }) => change);
}

/** Others see only a part of the set-up, which would pass for all of it. */
export async function assertAdmin(client: ApiClient): Promise<void> {
  const { role } = await client.call(ROUTES.getMe);
  if (role !== 'admin')
    throw new CliError(ExitCode.denied, `This needs the role admin, and the token has the role ${role}.`);
}

export function describeChange({ action, section, name, before, after = {}, secrets = [] }: Change): string[] {
  const format = (value: unknown): string => (value === null ? 'none' : JSON.stringify(value));
  return [
    `${VERBS[action]} ${section} ${name}`,
    ...Object.entries(after).map(
      ([field, value]) => `    ${field}: ${before ? `${format(before[field])} → ` : ''}${format(value)}`,
    ),
    ...secrets.map((field) => `    ${field}: ${before ? 'a new secret' : 'a secret'}`),
  ];
}

export function summarizeChanges({ length }: readonly Change[], isDryRun = false): string {
  if (length === 0) return 'Nothing to change.';
  return `${isDryRun ? 'Would make' : 'Made'} ${formatCount(length, 'change')}.`;
}
