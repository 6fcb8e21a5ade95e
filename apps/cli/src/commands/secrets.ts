import { readGeneratedSecret, readSettings, SECRET_NAMES, type SecretName } from '@crowsnest/settings';
import { Argument, type Command } from 'commander';
import { printResult, type JsonOption } from '../output/print';

export function addSecretCommands(program: Command): void {
  const secrets = program
    .command('secrets')
    .description('show generated secrets, or recover from a lost encryption key');
  secrets
    .command('show')
    .description('print a secret that `up` generated in the data folder, decrypted with CROWSNEST_ENCRYPTION_KEY')
    .addArgument(new Argument('<name>').choices(SECRET_NAMES))
    .option('--json', 'print JSON')
    .action((name: SecretName, options: JsonOption) => {
      const secret = readGeneratedSecret(process.env, name);
      printResult(options, { secret }, [secret]);
    });
  secrets
    .command('discard')
    .description(
      'list the channels, trackers and secrets that CROWSNEST_ENCRYPTION_KEY cannot decrypt; stop every service first',
    )
    .option('--yes', 'delete them, so that Crowsnest starts without the lost key')
    .option('--json', 'print JSON')
    .action(discard);
}

/** The engines are loaded on demand, so that other commands start quickly. */
async function discard(options: JsonOption & { yes?: boolean }): Promise<void> {
  const { runWithCleanup } = await import('../backup/with-cleanup');
  const { discardSecrets } = await import('../installation/discard-secrets');
  const isDeleted = options.yes ?? false;
  await runWithCleanup(async (cleanup) => {
    const names = await discardSecrets(readSettings(process.env), cleanup, !isDeleted);
    printResult(options, { names, isDeleted }, [
      ...names.map((name) => `${isDeleted ? 'Deleted' : 'Cannot be decrypted'}: ${name}`),
      ...(names.length === 0 ? ['Every stored secret can be read.'] : []),
      isDeleted
        ? 'Crowsnest can now start with these settings.'
        : 'Nothing was changed. With --yes, whatever needs another key is deleted for good.',
    ]);
  });
}
