import { loadKafkaBus, type Backlog, type Bus } from '@crowsnest/bus';
import { Dynamo } from '@crowsnest/dynamo';
import { EmbeddedDynamo, EmbeddedLog } from '@crowsnest/embedded';
import { isNeverIndexed } from '@crowsnest/entities';
import { DataFolder, type Settings } from '@crowsnest/settings';
import type { Logger } from 'pino';
import type { Cleanup } from './cleanup';

export interface Engines {
  readonly bus: Bus;
  readonly dynamo: Dynamo;
  /** Takes a consistent snapshot for a backup. It is set only if both engines are embedded. */
  readonly snapshot?: (cleanup: Cleanup) => { backlog: Backlog; dynamo: Dynamo };
  /** Removes old versions of items from the disk. It is set only if DynamoDB is embedded. */
  readonly compact?: () => Promise<void>;
}

export type EngineSettings = Pick<Settings, 'dataDir' | 'kafka' | 'dynamo'>;

/** Each engine is chosen by its own setting. The embedded ones need the data folder to exist. */
export async function openEngines(settings: EngineSettings, logger: Logger, cleanup: Cleanup): Promise<Engines> {
  const folder = new DataFolder(settings.dataDir);

  const bus = settings.kafka
    ? await (await loadKafkaBus()).open(settings.kafka, logger)
    : await EmbeddedLog.open(folder.getPath('events'), logger);
  cleanup.add(() => bus.close());

  const { remote, tablePrefix } = settings.dynamo;
  if (remote) return { bus, dynamo: closeOnCleanup(cleanup, Dynamo.remote(remote, tablePrefix)) };
  const engine = closeOnCleanup(cleanup, await EmbeddedDynamo.open(folder.getPath('dynamodb'), logger, isNeverIndexed));
  const dynamo = closeOnCleanup(cleanup, Dynamo.inProcess(engine, tablePrefix));
  const compact = (): Promise<void> => engine.compact();
  if (!(bus instanceof EmbeddedLog)) return { bus, dynamo, compact };

  // Both snapshots are taken in one turn of the event loop, so neither can hold a write whose cause the other lacks.
  const snapshot: Engines['snapshot'] = (snapshotCleanup) => ({
    backlog: closeOnCleanup(snapshotCleanup, bus.snapshot()),
    dynamo: closeOnCleanup(
      snapshotCleanup,
      Dynamo.inProcess(closeOnCleanup(snapshotCleanup, engine.snapshot()), tablePrefix),
    ),
  });
  return { bus, dynamo, snapshot, compact };
}

function closeOnCleanup<T extends { close(): unknown }>(cleanup: Cleanup, resource: T): T {
  cleanup.add(() => resource.close());
  return resource;
}
