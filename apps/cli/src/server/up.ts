import { getWatchHost, ROUTES } from '@crowsnest/contracts';
import { Disk, EmbeddedPostgres } from '@crowsnest/embedded';
import { createLogger, openEngines, runUntilSignalled, type Cleanup } from '@crowsnest/platform';
import {
  DataFolder,
  FolderSecrets,
  localUrl,
  randomSecret,
  readSettings,
  readTlsSettings,
  webhookSecretsFrom,
  type Settings,
} from '@crowsnest/settings';
import { SetupError } from '@crowsnest/utils';
import type { Logger } from 'pino';
import { ApiClient } from '../client/api-client';
import { addWatch } from '../client/watches';
import type { ConfigFile } from '../config/config-file';
import { assertInstallationReadable, encryptInstallation } from '../installation/encryption';
import { openDataFolder } from '../installation/open-data-folder';
import { removeLeftovers } from '../installation/remove-leftovers';
import { CliError } from '../output/cli-error';
import { sanitize } from '../output/print';
import { formatWelcome } from './welcome';

export interface UpOptions {
  readonly watch?: readonly string[];
  readonly autoResolve: boolean;
  readonly demo?: boolean;
  readonly config?: string;
}

export function up(options: UpOptions): Promise<never> {
  return runUntilSignalled((cleanup) =>
    startAll(cleanup, options).catch((error: unknown) => {
      throw error instanceof CliError ? new SetupError(error.message) : error;
    }),
  );
}

async function startAll(cleanup: Cleanup, { watch = [], autoResolve, demo: isDemo, config }: UpOptions): Promise<void> {
  const configFile = config && (await (await import('../config/config-file')).ConfigFile.read(config, process.env));
  const tls = readTlsSettings(process.env);
  await removeLeftovers();
  const demo = isDemo ? await (await import('../demo/demo')).Demo.prepare(cleanup) : undefined;
  const configured = demo?.settings ?? readSettings(process.env);
  const { keyring } = configured;
  const logger = createLogger(configured.logLevel, configured.logFormat);
  await assertInstallationReadable(configured, logger);
  const folder = new DataFolder(configured.dataDir);
  await openDataFolder(folder, cleanup);
  if (!configured.momentum.databaseUrl) openPostgresEarly(folder, logger, cleanup);
  const engines = await openEngines(configured, logger, cleanup);
  const secrets = new FolderSecrets(folder, keyring);
  await encryptInstallation(engines, secrets, keyring, logger);

  const localToken = randomSecret();
  const settings = withSecrets(configured, secrets, localToken);
  let url = localUrl(settings.host, settings.port, tls !== undefined);
  const host = {
    ...engines,
    settings,
    logger,
    cleanup,
    internalSecret: randomSecret(),
    disk: new Disk(folder.path, settings.minFreeBytes),
    isSingleProcess: !settings.dynamo.remote,
    gatewayUrl: (): string => url,
  };

  const { startServices } = await import('./start-services');
  const gateway = await startServices(host, { snapshot: engines.snapshot, secrets, tls });
  url = await gateway.listen();

  const server = { url, token: localToken, tlsFingerprint: tls?.certificate.fingerprint256 };
  secrets.writeRunningServer(server);
  cleanup.add(() => secrets.removeRunningServer());
  const client = new ApiClient(server);
  if (configFile) await applyAtStart(client, configFile);
  const notes: string[] = [];
  for (const target of watch) notes.push(...(await addWatch(client, target, autoResolve)).lines);
  const watchedHosts = watch.map(getWatchHost);
  if (watchedHosts.includes('GitLab') && !settings.gitlab.token)
    notes.push('There is no GITLAB_TOKEN, so nothing on GitLab can be watched.');
  if (watchedHosts.includes('GitHub') && !settings.github.token && !settings.github.app)
    notes.push('There is no GITHUB_TOKEN or GitHub App, so only a few public repositories can be watched.');
  await demo?.fill({ ...server, bus: engines.bus, logger });
  const { url: signInLink } = await client.call(ROUTES.createSignInLink);
  console.log(formatWelcome({ url, signInLink, configured, tls, folder, watchNotes: notes }));
}

/** Its thread starts while this one loads the services. They share the instance, and report it if it cannot be opened. */
function openPostgresEarly(folder: DataFolder, logger: Logger, cleanup: Cleanup): void {
  const opening = EmbeddedPostgres.open(folder.getPath('postgres'), ({ message }) => logger.error(message)).catch(
    () => undefined,
  );
  cleanup.add(async () => (await opening)?.close());
}

async function applyAtStart(client: ApiClient, file: ConfigFile): Promise<void> {
  const { applyConfig, summarizeChanges } = await import('../config/apply');
  const changes = await applyConfig(
    client,
    file,
    {},
    { onChange: () => undefined, onNote: (note) => console.error(sanitize(note)) },
  );
  console.log(sanitize(`Applied ${file.path}. ${summarizeChanges(changes)}`));
}

function withSecrets(configured: Settings, secrets: FolderSecrets, localToken: string): Settings {
  const { adminTokens, ingest } = configured;
  return {
    ...configured,
    adminTokens: [adminTokens[0] ?? secrets.readOrCreate('admin-token'), localToken],
    ingest: {
      ...ingest,
      webhookSecrets: webhookSecretsFrom((name) =>
        ingest.webhookSecrets[name].length > 0
          ? ingest.webhookSecrets[name]
          : [secrets.readOrCreate(`${name}-webhook-secret`)],
      ),
    },
  };
}
