import { hasRole, ROUTES } from '@crowsnest/contracts';
import type { ApiRequest, ApiResponse } from '@crowsnest/mcp';
import type { Command } from 'commander';
import { ApiClient } from '../client/api-client';
import { CliError, ExitCode } from '../output/cli-error';

/** The SDK is loaded on demand, so that other commands start quickly. */
export function addMcpCommand(program: Command): void {
  program
    .command('mcp')
    .description('serve the tools for coding agents on standard input and output, by the Model Context Protocol')
    .option('--read-only', 'leave out the tools that comment, assign and resolve')
    .action(serve);
}

async function serve({ readOnly }: { readOnly?: boolean }): Promise<void> {
  const client = new ApiClient();
  const [{ login, role }, { publicUrl }] = await Promise.all([client.call(ROUTES.getMe), client.call(ROUTES.getVisit)]);
  if (!hasRole(role, 'viewer'))
    throw new CliError(ExitCode.denied, `The tools need a token that may read, and this one has the role ${role}.`);
  const { serveOnStdio } = await import('@crowsnest/mcp');
  serveOnStdio({ login, publicUrl, canWrite: !readOnly && hasRole(role, 'member'), send, onFault: console.error });
}

/** The settings are read each time, because a local server has a new token after a restart. */
async function send({ method, path, body }: ApiRequest): Promise<ApiResponse> {
  const { response, text } = await new ApiClient().exchange({ method, path }, { body });
  const { statusCode: status = 0, headers } = response;
  return { status, location: headers.location, retryAfter: headers['retry-after'], text };
}
