import { ensureTables } from '@crowsnest/dynamo';
import { findNonEmptyTable, loadDatabase, prepareForLoad, type LeftOut, type SqlPart } from '@crowsnest/momentum';
import { assertStoresReadable, createLogger, reencryptStores, type Cleanup } from '@crowsnest/platform';
import { discardSearchIndex } from '@crowsnest/search';
import type { Settings } from '@crowsnest/settings';
import { SetupError } from '@crowsnest/utils';
import { assertInstallationReadable } from '../installation/encryption';
import { countEntries, readArchive, type ArchiveSummary } from './archive';
import { ArchiveSecrets } from './archive-secrets';
import { assertStoreFormatsSupported } from './formats';
import { openOfflineEngines, usesDataFolder, type OfflineEngines } from './offline-engines';
import { dumpRecords, loadRecords } from './records';
import { dumpTables, listStores, loadItems, readFormatRecord } from './tables';

export interface RestoreResult extends ArchiveSummary {
  /** True if the archive holds webhook secrets that were not restored, because this installation has no data folder. */
  readonly leavesSecrets: boolean;
  /** What the archive holds of other applications that shared the database. `counts` does not include it. */
  readonly leftOut: LeftOut;
  /** What was left out because it cannot be decrypted. */
  readonly discardedSecrets: readonly string[];
}

export interface RestoreOptions {
  /** Leaves out what cannot be decrypted, instead of refusing the archive. */
  readonly discardsSecrets?: boolean;
  readonly onThrottled?: () => void;
}

/**
 * Every store is marked as restoring until the end, so that no service starts on partial data and the same restore can
 * be run again.
 */
export async function restore(
  path: string,
  settings: Settings,
  cleanup: Cleanup,
  onProgress: (done: number, total: number) => void,
  { discardsSecrets, onThrottled }: RestoreOptions = {},
): Promise<RestoreResult> {
  const { keyring } = settings;
  const archiveSecrets = new ArchiveSecrets(keyring, discardsSecrets);
  const contents = await archiveSecrets.verify(path);
  const {
    header: { formats },
    checksum,
    counts,
  } = contents;
  assertStoreFormatsSupported("The archive's data", formats);
  await assertInstallationReadable(settings, createLogger('error', settings.logFormat));
  const target = await openOfflineEngines(settings, cleanup, onThrottled);
  const { dynamo, bus, database, secrets } = target;
  await assertStoresReadable(dynamo, keyring);
  const stores = listStores(dynamo);
  const formatRecords = await Promise.all(stores.map((store) => readFormatRecord(dynamo, store)));
  const data = formatRecords.some((formatRecord) => formatRecord?.restoring === checksum)
    ? undefined
    : await findExistingData(target);
  if (data)
    throw new SetupError(
      `The target has data already, in ${data}. Restore into a new data folder, or new tables, topics and database.`,
    );

  await prepareForLoad(database, formats.momentum ?? 0);
  await discardSearchIndex(settings);
  await ensureTables(
    dynamo,
    stores.flatMap(({ specs }) => specs),
    settings.dynamo.createTables,
  );
  const writeFormatRecords = async (restoring?: string): Promise<void> => {
    for (const { service, format } of stores) await format.write({ format: formats[service] ?? 1, restoring });
  };
  await writeFormatRecords(checksum);

  let done = 0;
  let leavesSecrets = false;
  const total = counts.items + counts.rows + counts.records;
  async function* rows(): AsyncGenerator<SqlPart> {
    for await (const part of readArchive(path)) {
      // PostgreSQL's parts come first in an archive.
      if (part.kind !== 'rows' && part.kind !== 'sequence') return;
      yield part;
      onProgress((done += countEntries(part)), total);
    }
  }
  const leftOut = await loadDatabase(database, rows());
  for await (const part of readArchive(path)) {
    if (part.kind === 'items') await loadItems(dynamo, part.table, archiveSecrets.convertItems(part).items);
    else if (part.kind === 'records') await loadRecords(bus, part);
    else if (part.kind !== 'secret') continue;
    else {
      const secret = archiveSecrets.readWebhookSecret(part);
      if (secret && usesDataFolder(settings)) secrets.write(`${part.producer}-webhook-secret`, secret);
      else if (secret) leavesSecrets = true;
    }
    onProgress((done += countEntries(part)), total);
  }
  if (usesDataFolder(settings)) secrets.reencrypt();
  await reencryptStores(dynamo, keyring);
  await writeFormatRecords();
  return {
    ...contents,
    counts: { ...counts, rows: counts.rows - leftOut.rows },
    leavesSecrets,
    leftOut,
    discardedSecrets: [...archiveSecrets.discarded],
  };
}

async function findExistingData({ dynamo, bus, database }: OfflineEngines): Promise<string | undefined> {
  for await (const { table } of dumpTables(dynamo)) return `the table ${dynamo.tablePrefix}${table}`;
  for await (const { topic } of dumpRecords(bus, [])) return `the topic ${topic}`;
  const table = await findNonEmptyTable(database);
  return table && `PostgreSQL's table ${table}`;
}
