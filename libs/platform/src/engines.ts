import { loadKafkaBus, type Bus } from '@crowsnest/bus';
import { Dynamo } from '@crowsnest/dynamo';
import { EmbeddedDynamo, EmbeddedLog } from '@crowsnest/embedded';
import { DataFolder, type Settings } from '@crowsnest/settings';
import type { Logger } from 'pino';
import type { Cleanup } from './process';

export interface Engines {
  readonly bus: Bus;
  readonly dynamo: Dynamo;
}

export type EngineSettings = Pick<Settings, 'dataDir' | 'kafka' | 'dynamo'>;

/** Each engine is chosen by its own setting. The embedded ones need the data folder to exist. */
export async function openEngines(settings: EngineSettings, logger: Logger, cleanup: Cleanup): Promise<Engines> {
  const folder = new DataFolder(settings.dataDir);

  const bus = settings.kafka
    ? await (await loadKafkaBus()).open(settings.kafka, logger)
    : await EmbeddedLog.open(folder.pathOf('events'), logger);
  cleanup.add(() => bus.close());

  const { remote, tablePrefix } = settings.dynamo;
  let dynamo: Dynamo;
  if (remote) {
    dynamo = Dynamo.remote(remote, tablePrefix);
  } else {
    const engine = await EmbeddedDynamo.open(folder.pathOf('dynamodb'), logger);
    cleanup.add(() => engine.close());
    dynamo = Dynamo.inProcess(engine, tablePrefix);
  }
  cleanup.add(() => dynamo.close());

  return { bus, dynamo };
}
