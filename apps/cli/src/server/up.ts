import { contentService } from '@crowsnest/content';
import { lockFolder } from '@crowsnest/embedded';
import { gatewayService } from '@crowsnest/gateway';
import { ingestService } from '@crowsnest/ingest';
import { momentumService } from '@crowsnest/momentum';
import { createLogger, openEngines, runUntilSignalled, startService, type Cleanup } from '@crowsnest/platform';
import { DataFolder, randomSecret, readSettings, type Settings } from '@crowsnest/settings';
import { ticketsService } from '@crowsnest/tickets';
import { welcome } from './welcome';

export function up(): Promise<never> {
  return runUntilSignalled(startAll);
}

async function startAll(cleanup: Cleanup): Promise<void> {
  const given = readSettings(process.env);
  const folder = new DataFolder(given.dataDir);
  folder.create();
  const lock = await lockFolder(folder.path);
  cleanup.add(() => lock.release());

  const localToken = randomSecret();
  const settings = withSecrets(given, folder, localToken);
  const logger = createLogger(settings.logLevel);
  const engines = await openEngines(settings, logger, cleanup);
  const host = { ...engines, settings, logger, cleanup, internalSecret: randomSecret() };

  // Stopped in reverse: the gateway finishes its requests while the others still serve.
  const tickets = await startService(ticketsService, host);
  const ingest = await startService(ingestService, host);
  const content = await startService(contentService, host);
  const momentum = await startService(momentumService, host);
  const backends = {
    tickets: tickets.server,
    ingest: ingest.server,
    content: content.server,
    momentum: momentum.server,
  };
  const gateway = await startService(gatewayService(backends), host);
  const url = await gateway.listen();

  folder.noteRunningServer({ url, token: localToken });
  cleanup.add(() => folder.forgetRunningServer());
  console.log(welcome(url, given, folder));
}

function withSecrets(given: Settings, folder: DataFolder, localToken: string): Settings {
  const { adminTokens, githubWebhookSecrets } = given;
  return {
    ...given,
    adminTokens: [adminTokens[0] ?? folder.readOrMakeSecret('admin-token'), localToken],
    githubWebhookSecrets:
      githubWebhookSecrets.length > 0 ? githubWebhookSecrets : [folder.readOrMakeSecret('github-webhook-secret')],
  };
}
