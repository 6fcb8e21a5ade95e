import { getRedFailure } from '@crowsnest/contracts';
import { sortBy, uniqBy } from 'es-toolkit/array';
import { isServiceMissing } from '../api/client';
import { getRepoPath } from '../api/fleet';
import { useGithubAll, type Repo } from '../api/github';
import { useAll, useGet, useList } from '../api/queries';
import { useSession } from '../api/session';
import { describeResult, getSearchPath, toLocalPath } from '../search/result-text';
import { getSettingsSections } from '../settings/sections';
import { SECTIONS } from '../shell/sections';
import { useDebounced } from '../ui/debounce';

export interface Destination {
  readonly group: 'Pages' | 'Repositories' | 'Tickets' | 'Causes' | 'Radars' | 'Search';
  readonly label: string;
  readonly path: string;
  readonly note?: string;
  /** How well it matches. 0 is best. */
  readonly rank: number;
}

type Candidate = Omit<Destination, 'group' | 'rank'>;

const MAX_READ = 30;
const MAX_PER_GROUP = 8;
const MAX_SEARCH_RESULTS = 5;

/** Returns what matches the text, best first within each group, and the group of the best match first. A service that is down only leaves its part out. */
export function useDestinations(text: string): {
  destinations: Destination[];
  isLoading: boolean;
  error: Error | null;
} {
  const { me } = useSession();
  const search = useDebounced(text.trim());
  const searching = {
    query: { search, limit: MAX_READ },
    isEnabled: search !== '',
    atLeast: MAX_READ,
    keepsLast: true,
  };
  const fleet = useList('/api/v1/fleet', searching);
  const tracked = useList('/api/v1/repositories', { ...searching, query: { ...searching.query, scope: 'mine' } });
  const tickets = useGet('/api/v1/tickets', { ...searching, query: { ...searching.query, status: 'open' } });
  const hosted = useGithubAll<Repo>('/user/repos');
  const causes = useAll('/api/v1/causes', { query: { status: 'open' } });
  const radars = useAll('/api/v1/radars');
  const found = useGet('/api/v1/search', { query: { q: search, limit: MAX_SEARCH_RESULTS }, isEnabled: search !== '' });

  const words = text.toLowerCase().split(/\s+/).filter(Boolean);
  const choose = (group: Destination['group'], candidates: readonly Candidate[]): Destination[] =>
    sortBy(
      uniqBy(candidates, ({ path }) => path.toLowerCase())
        .filter(({ label, note = '' }) => {
          const searched = (group === 'Tickets' ? `${label} ${note}` : label).toLowerCase();
          return words.every((word) => searched.includes(word));
        })
        .map((candidate) => ({
          ...candidate,
          group,
          rank: words.length > 0 ? getRank(candidate.label.toLowerCase(), words.join(' ')) : 0,
        })),
      ['rank'],
    ).slice(0, words.length > 0 ? MAX_PER_GROUP : undefined);

  const pages = choose('Pages', [
    ...SECTIONS.map(({ label, to }) => ({ label, path: to })),
    { label: 'Wall view', path: '/fleet?wall=1' },
    { label: 'Causes', path: '/causes' },
    { label: 'Search', path: '/search' },
    { label: 'Connect CI', path: '/start' },
    ...getSettingsSections(me).map(({ name, label }) => ({
      label: `${label} settings`,
      path: `/settings/${name}`,
    })),
  ]);
  if (words.length === 0) return { destinations: pages, isLoading: false, error: null };

  const repos = choose('Repositories', [
    ...(fleet.data ?? []).map(({ repo, status }) => ({
      label: repo,
      path: getRepoPath(repo),
      note: status === 'red' ? 'Red' : undefined,
    })),
    ...(hosted.data ?? []).map(({ full_name }) => toHostedDestination(full_name)),
    ...(tracked.data ?? []).map(({ fullName, isHosted }) =>
      isHosted ? toHostedDestination(fullName) : { label: fullName, path: getRepoPath(fullName) },
    ),
  ]);
  const foundTickets = choose('Tickets', [
    ...(tickets.data?.items ?? []).map((ticket) => ({
      label: ticket.repo,
      path: `/tickets/${ticket.id}`,
      note: getRedFailure(ticket).diagnosis?.headline ?? ticket.message ?? undefined,
    })),
    ...(fleet.data ?? [])
      .filter(({ hasTicket }) => hasTicket)
      .map(({ id, repo }) => ({ label: repo, path: `/tickets/${id}` })),
  ]);
  const named = sortBy(
    [
      pages,
      repos,
      foundTickets,
      choose(
        'Causes',
        (causes.data ?? []).map(({ id, title }) => ({ label: title, path: `/causes/${id}` })),
      ),
      choose(
        'Radars',
        (radars.data ?? []).map(({ id, name }) => ({ label: name, path: `/radars/${id}` })),
      ),
    ],
    [([best]) => best?.rank ?? 0],
  ).flat();
  const searched = [
    { label: `Search everything for “${text.trim()}”`, path: getSearchPath(text.trim()) },
    ...(found.data?.items ?? []).map((result) => ({
      label: result.title,
      path: toLocalPath(result.url),
      note: describeResult(result),
    })),
  ].map((candidate): Destination => ({ ...candidate, group: 'Search', rank: 0 }));
  return {
    destinations: isServiceMissing(found.error) ? named : uniqBy([...named, ...searched], ({ path }) => path),
    isLoading:
      tickets.isLoading ||
      search !== text.trim() ||
      [fleet, tracked].some(({ data, error, version }) => !error && (!data || version === '')),
    error: fleet.error,
  };
}

function toHostedDestination(fullName: string): Candidate {
  return { label: fullName, path: `/repos/${fullName}`, note: 'Issues and pull requests' };
}

/** A whole name comes first, with or without its owner, and then a name that starts with the text. */
function getRank(label: string, text: string): number {
  const names = [label, label.slice(label.lastIndexOf('/') + 1)];
  return names.includes(text) ? 0 : names.some((name) => name.startsWith(text)) ? 1 : 2;
}
