import { LIMITS, type Cause, type TicketPage } from '@crowsnest/contracts';
import { chunk } from 'es-toolkit';
import { Api } from './api';
import { eventually } from './eventually';

/** Fails the repositories `OWNER/repo-1` and so on for one dead host, and returns their cause once their tickets show it. */
export async function causeOutage(api: Api, owner: string, count = 3, source = 'custom'): Promise<Cause> {
  const repos = Array.from({ length: count }, (_, index) => `${owner}/repo-${index + 1}`);
  const log = `Downloading the toolchain\ncurl: (6) Could not resolve host: mirror.${owner}.example\n`;
  for (const repo of repos) await api.post(`/api/v1/logs?repo=${repo}&runId=1&source=${source}`, log);
  for (const batch of chunk(repos, LIMITS.eventsPerBatch)) {
    await api.report(batch.map((repo) => ({ repo, source, status: 'failure', workflowName: 'CI', runId: 1 })));
  }
  return eventually(async () => {
    const { diagnosis } = await api.waitForTicket(`${owner}/repo-1`);
    const id = diagnosis?.causeId;
    if (id && (await api.get<TicketPage>(`/api/v1/tickets?cause=${id}&limit=1`)).body.total === count)
      return (await api.get<Cause>(`/api/v1/causes/${id}`)).body;
    throw new Error(`The tickets of ${owner} are not all in a cause`);
  });
}
