import { ROUTES, type Cause } from '@crowsnest/contracts';
import { CliError, ExitCode } from '../output/cli-error';
import { ApiClient } from './api-client';

/** Takes a cause's id, the start of that, or a part of its title. An open cause goes before one that is over. */
export async function findCauseId(client: ApiClient, input: string): Promise<string> {
  const wanted = input.trim().toLowerCase();
  if (/^[\da-f-]{36}$/.test(wanted)) return wanted;

  const open = await client.list(ROUTES.listCauses, { status: 'open' });
  const isMatch = ({ id, title }: Cause): boolean =>
    wanted !== '' && (id.startsWith(wanted) || title.toLowerCase().includes(wanted));
  const matches = (open.some(isMatch) ? open : await client.list(ROUTES.listCauses, { status: 'done' })).filter(
    isMatch,
  );
  if (matches[0] && matches.length === 1) return matches[0].id;

  const choices = (matches.length > 0 ? matches : open).map(({ id, title }) => `  ${toShortId(id)}  ${title}`);
  const problem =
    matches.length > 0
      ? `Several causes match ${input}:`
      : `There is no cause ${input}. ${open.length > 0 ? 'The open ones are:' : 'None is open.'}`;
  throw new CliError(ExitCode.failed, [problem, ...choices].join('\n'));
}

export function toShortId(id: string): string {
  return id.slice(0, 8);
}
