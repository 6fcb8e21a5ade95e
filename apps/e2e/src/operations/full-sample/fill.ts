/** Adds every other kind of stored data to the basic sample. It takes a minute, so only a release's data set uses it. */
import type { Api, Cleanup } from '@crowsnest/testing';
import { fillAccounts } from './accounts';
import { fillHostedContent, fillMirror } from './content';
import type { SampleFakes, SampleRequests } from './context';
import { fillMomentum } from './momentum';
import { addChannels, fillTrackers, waitForNotifications } from './notifications';
import { fillTickets } from './tickets';
import { fillWatches } from './watches';

export async function fillFullSample(admin: Api, fakes: SampleFakes, cleanup: Cleanup): Promise<SampleRequests> {
  const context = { ...fakes, admin, member: await admin.createUser('lisa') };
  const requests: SampleRequests = [];
  for (const fill of [
    fillAccounts,
    addChannels,
    fillTickets,
    fillWatches,
    fillTrackers,
    fillHostedContent,
    fillMirror,
    fillMomentum,
    waitForNotifications,
  ])
    requests.push(...(await fill(context, cleanup)));
  // A backup and a restore add entries of their own.
  return [...requests, `/api/v1/audit?limit=100&until=${new Date().toISOString()}`];
}
