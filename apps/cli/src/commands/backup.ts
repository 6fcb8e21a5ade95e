import type { Cleanup } from '@crowsnest/platform';
import { readKeyring, readSettings } from '@crowsnest/settings';
import type { Command } from 'commander';
import { once } from 'es-toolkit';
import type { ArchiveSummary } from '../backup/archive';
import type { RestoreResult } from '../backup/restore';
import { formatCount, printResult, type JsonOption } from '../output/print';
import { Progress } from '../output/progress';

interface RestoreFlags extends JsonOption {
  readonly check?: boolean;
  readonly discardSecrets?: boolean;
}

/** The engines are loaded on demand, so that other commands start quickly. */
export function addBackupCommands(program: Command): void {
  program
    .command('backup')
    .description('write all data to one archive: of a running or stopped `up`, or of a stopped cluster')
    .argument('<file>')
    .option('--json', 'print JSON')
    .action((path: string, options: JsonOption) =>
      withCleanup(async (cleanup) => {
        const progress = new Progress('written');
        const saved = await (
          await import('../backup/save')
        ).saveBackup(path, cleanup, (bytes) => progress.showBytes(bytes), noteThrottling(progress));
        printResult(options, saved, [
          `Saved ${describe(saved)} to ${path}. ${describeKey(saved) ?? 'It holds secrets, so keep it private.'}`,
        ]);
      }),
    );
  program
    .command('restore')
    .description('fill a new data folder, or new engines, from an archive')
    .argument('<file>')
    .option('--check', 'only verify the archive')
    .option('--discard-secrets', 'leave out the channels, trackers and secrets whose encryption key is lost')
    .option('--json', 'print JSON')
    .action((path: string, options: RestoreFlags) =>
      withCleanup((cleanup) => (options.check ? check(path, options) : restoreFile(path, options, cleanup))),
    );
}

/** It needs no encryption key. If one is set, it must fit. */
async function check(path: string, options: JsonOption): Promise<void> {
  const keyring = readKeyring(process.env);
  const contents = keyring.currentKeyId
    ? await new (await import('../backup/archive-secrets')).ArchiveSecrets(keyring).verify(path)
    : await (await import('../backup/archive')).verifyArchive(path);
  const summary = `${path} is whole: ${describe(contents)}, from ${contents.header.createdAt}.`;
  printResult(options, contents, [summary, describeKey(contents) ?? []].flat());
}

async function restoreFile(path: string, options: RestoreFlags, cleanup: Cleanup): Promise<void> {
  const progress = new Progress('entries');
  const { restore } = await import('../backup/restore');
  const restored = await restore(
    path,
    readSettings(process.env),
    cleanup,
    (done, total) => progress.show(done, total),
    { discardsSecrets: options.discardSecrets, onThrottled: noteThrottling(progress) },
  );
  printResult(options, restored, [
    `Restored ${describe(restored)}, from ${restored.header.createdAt}.`,
    ...describeLeftOut(restored.leftOut),
    ...restored.discardedSecrets.map((name) => `Left out, because it cannot be decrypted: ${name}`),
    ...(restored.leavesSecrets
      ? ["Copy the old data folder's webhook secrets into settings, such as CROWSNEST_GITHUB_WEBHOOK_SECRET."]
      : []),
  ]);
}

function noteThrottling(progress: Progress): () => void {
  return once(() => progress.note('DynamoDB is throttling requests, so this will take longer.'));
}

function describe({ counts: { items, rows, records } }: ArchiveSummary): string {
  return `${formatCount(items, 'item')}, ${formatCount(rows, 'row')} and ${formatCount(records, 'waiting event')}`;
}

function describeKey({ header: { encryptionKeyId } }: ArchiveSummary): string | undefined {
  return (
    encryptionKeyId && `Its secrets are encrypted, and restoring them needs the key with the id ${encryptionKeyId}.`
  );
}

function describeLeftOut({ tables, sequences, rows }: RestoreResult['leftOut']): string[] {
  const parts = [
    ...(tables.length > 0 ? [`${formatCount(rows, 'row')} of the tables ${tables.join(', ')}`] : []),
    ...(sequences.length > 0 ? [`the sequences ${sequences.join(', ')}`] : []),
  ];
  return parts.length > 0 ? [`Left out ${parts.join(', and ')}, which belong to another application.`] : [];
}

async function withCleanup(work: (cleanup: Cleanup) => Promise<void>): Promise<void> {
  await (await import('../backup/with-cleanup')).runWithCleanup(work);
}
