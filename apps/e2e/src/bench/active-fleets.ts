/** Times each kind of list and write in a fleet whose repositories all fail, and in one of ten times the size. */
import { GITHUB_API_PATH, type Ticket } from '@crowsnest/contracts';
import { Cleanup, Installation, type Api } from '@crowsnest/testing';
import { chunk, range } from 'es-toolkit';
import { randomInt } from 'node:crypto';
import { buildFailure, waitUntilIdle } from './failures';
import { FLEET_SIZES, type Comparison } from './lists';
import { expectEqual } from './load';
import { alternate, percentile, type Spread } from './statistics';

interface Fleet {
  readonly api: Api;
  readonly tickets: readonly Ticket[];
}

/** Each gets a ticket at random, so the larger fleet does not fit in the caches. */
type Request = (api: Api, ticket: Ticket) => Promise<{ status: number }>;

const OWNERS = 10;
const REQUESTS_PER_TRIAL = 15;
const DISCUSSIONS = `${GITHUB_API_PATH}/repos/crowsnest/incidents/issues`;

function get(getPath: string | ((ticket: Ticket) => string)): Request {
  return (api, ticket) => api.get(`/api/v1/${typeof getPath === 'string' ? getPath : getPath(ticket)}`);
}

const REQUESTS: Readonly<Record<string, Request>> = {
  tickets: get('tickets?limit=100'),
  "a team's tickets": get(({ team }) => `tickets?limit=100&team=${team}`),
  "an owner's tickets": get(({ repo }) => `tickets?limit=100&owner=${repo.split('/')[0]}`),
  'tickets by time red': get('tickets?limit=100&sort=timeRed'),
  'tickets by failures': get('tickets?limit=100&sort=failures'),
  "the filters' choices": get('tickets/filters'),
  "a ticket's history": get(({ id }) => `tickets/${id}/history`),
  "a ticket's related items": get(({ id }) => `tickets/${id}/related`),
  'the fleet': get('fleet?limit=100'),
  "a team's fleet": get(({ team }) => `fleet?limit=100&team=${team}`),
  workflows: get('workflows?limit=100'),
  statistics: get('stats'),
  "the teams' statistics": get('stats/teams'),
  'the teams': get('teams'),
  'the digest': get('digest'),
  deliveries: get('deliveries'),
  search: get('search?q=workflow+failing'),
  discussions: (api) => api.get(DISCUSSIONS),
  'the check of all tickets': get('tickets/check'),
  "a repository's gate": get(({ repo }) => `gate?repo=${repo}`),
  "an owner's gate": get(({ repo }) => `gate?repo=${repo.split('/')[0]}/*`),
  'a failure, until its gate knows': async (api, { repo }) => {
    await api.report(buildFailure(repo));
    return api.get(`/api/v1/gate?repo=${repo}&wait=10`);
  },
  'an assignment': (api, { id }) => api.send('PATCH', `/api/v1/tickets/${id}`, { assignee: '@me' }),
  'a comment': (api, { discussion }) => api.post(`${DISCUSSIONS}/${discussion?.number}/comments`, { body: 'On it' }),
  "a repository's rule": (api, { repo }) => api.send('PUT', `/api/v1/policy?repo=${repo}`, { priority: 'high' }),
};

export function measureActiveFleets(rounds: number): Promise<Comparison[]> {
  return Cleanup.around(async (cleanup) => {
    const fleets = [await fillFleet(cleanup, FLEET_SIZES[0]), await fillFleet(cleanup, FLEET_SIZES[1])];
    const results: Comparison[] = [];
    for (const [name, request] of Object.entries(REQUESTS)) {
      const trials = fleets.map((fleet) => () => timeRequests(fleet, name, request));
      for (const warmUp of trials) await warmUp();
      const [small, large] = (await alternate(new Map(trials.entries()), rounds)).values();
      results.push({ name, small: small as Spread, large: large as Spread });
    }
    return results;
  });
}

async function timeRequests({ api, tickets }: Fleet, name: string, request: Request): Promise<number> {
  const times: number[] = [];
  while (times.length < REQUESTS_PER_TRIAL) {
    const startedAt = performance.now();
    const { status } = await request(api, tickets[randomInt(tickets.length)] as Ticket);
    times.push(performance.now() - startedAt);
    if (status >= 300) throw new Error(`The request for ${name} was answered with ${status}`);
  }
  await waitUntilIdle(api);
  return percentile(times, 0.5);
}

async function fillFleet(cleanup: Cleanup, size: number): Promise<Fleet> {
  const { api } = await new Installation(cleanup).up();
  for (const owner of range(OWNERS))
    await api.send('PUT', `/api/v1/policy?repo=owner-${owner}/*`, { team: `team-${owner}` });
  const runs = range(size).map((index) => buildFailure(`owner-${index % OWNERS}/repo-${index}`));
  for (const batch of chunk(runs, 500)) expectEqual('The status of a report', (await api.report(batch)).status, 202);
  await waitUntilIdle(api);
  return { api, tickets: await api.tickets() };
}
