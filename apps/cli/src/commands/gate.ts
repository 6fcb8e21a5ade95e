import { countRepos, isPattern, ROUTES, type Gate } from '@crowsnest/contracts';
import type { Command } from 'commander';
import { ApiClient } from '../client/api-client';
import { ExitCode } from '../output/cli-error';
import { printResult, type JsonOption } from '../output/print';
import { createWaitOption, getGateTimeoutMs } from './wait-option';

export function addGateCommand(program: Command): void {
  program
    .command('gate')
    .description('exit 0 only if the latest runs pass and can be trusted, whatever was resolved by hand')
    .argument('<patterns...>', 'repository names, or patterns such as "acme/shop-*"')
    .addOption(createWaitOption())
    .option('--json', 'print a JSON array')
    .action(async (patterns: string[], options: JsonOption & { wait?: number }) => {
      const client = new ApiClient();
      const gates: Gate[] = [];
      for (const repo of patterns) {
        // Once a wait has run out the gate is closed, and the other patterns only add reasons.
        gates.push(
          await client.call(ROUTES.getGate, {
            query: { repo, wait: gates.some(hasBacklog) ? 0 : options.wait },
            timeoutMs: getGateTimeoutMs(options.wait),
          }),
        );
      }
      const isOpen = gates.every((gate) => gate.isOpen);
      printResult(options, gates, isOpen ? gates.map(describeOpen) : describeClosed(gates));
      if (!isOpen) process.exitCode = ExitCode.failed;
    });
}

function hasBacklog({ reasons }: Gate): boolean {
  return reasons.some(({ kind }) => kind === 'backlog');
}

function describeOpen({ repo, repoCount }: Gate): string {
  return isPattern(repo) ? `${repo} is green (${countRepos(repoCount)}).` : `${repo} is green.`;
}

/** Two patterns can have a reason in common. */
function describeClosed(gates: readonly Gate[]): string[] {
  return [
    'The gate is closed.',
    ...new Set(gates.flatMap(({ reasons }) => reasons.map(({ message }) => `  ${message}`))),
  ];
}
