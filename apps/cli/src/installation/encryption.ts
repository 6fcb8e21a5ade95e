import type { Keyring } from '@crowsnest/encryption';
import {
  assertRemoteStoresReadable,
  assertStoresReadable,
  logUnusedKeys,
  reencryptStores,
  type Engines,
} from '@crowsnest/platform';
import { DataFolder, FolderSecrets, type Settings } from '@crowsnest/settings';
import type { Logger } from 'pino';
import { listStores, readFormatRecord } from '../backup/tables';

/**
 * Refuses a missing or wrong encryption key before the data folder is created or locked, and before any engine is
 * opened. The embedded DynamoDB can only be checked once it is open, but the folder's files show its key too.
 */
export async function assertInstallationReadable(settings: Settings, logger: Logger): Promise<void> {
  new FolderSecrets(new DataFolder(settings.dataDir), settings.keyring).assertReadable();
  await assertRemoteStoresReadable(settings, logger);
}

/**
 * Puts the data folder's and the existing tables' secrets under the newest key. It must run before any service starts,
 * because LevelDB keeps an old file for as long as a query reads it.
 */
export async function encryptInstallation(
  { dynamo, compact }: Engines,
  secrets: FolderSecrets,
  keyring: Keyring,
  logger: Logger,
): Promise<void> {
  await assertStoresReadable(dynamo, keyring);
  const keyId = keyring.currentKeyId;
  if (!keyId) return;
  // This loads every service, which a start without a key does later, while PostgreSQL opens.
  const { assertStoreFormatsSupported } = await import('../backup/formats');
  for (const store of listStores(dynamo)) {
    const record = await readFormatRecord(dynamo, store);
    if (record) assertStoreFormatsSupported('The store', { [store.service]: record.format });
  }

  const files = secrets.reencrypt();
  const items = await reencryptStores(dynamo, keyring);
  if (files + items > 0) logger.info({ files, items, keyId }, 'Encrypted the stored secrets');
  // The key's id is recorded last, so that the next start repeats a compaction that was interrupted.
  if (secrets.readKeyId() !== keyId) {
    await compact?.();
    secrets.writeKeyId(keyId);
  }
  logUnusedKeys(keyring, 'any service or the data folder', logger);
}
