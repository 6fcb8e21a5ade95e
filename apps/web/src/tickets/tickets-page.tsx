import { countRepos, isSameName, MY_TEAMS, NOBODY, type Cause, type Me } from '@crowsnest/contracts';
import { SearchX } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link, Redirect, useSearch } from 'wouter';
import { isServiceMissing } from '../api/client';
import { useAll, useGet, useList } from '../api/queries';
import { useSession } from '../api/session';
import { OpenCauses } from '../causes/open-causes';
import { useUrlState } from '../ui/filters';
import { useRememberedUrl } from '../ui/last-urls';
import { Page } from '../ui/page';
import { Empty, Loading, QueryView } from '../ui/query-states';
import { useHeldRows, useIsAnyListHeld } from '../ui/steady-rows';
import { formatNumber } from '../ui/text';
import { useTicketEdits } from './edits';
import { TeamWarning } from './team-warning';
import { TicketFilters } from './ticket-filters';
import { TicketList } from './ticket-list';
import { AllClear } from './watch-warnings';

const FILTERS = [
  'search',
  'team',
  'assignee',
  'source',
  'snoozed',
  'owner',
  'repo',
  'priority',
  'cause',
  'category',
  'flaky',
];

export function TicketsPage(): ReactNode {
  const [get] = useUrlState();
  const status = get('status') ?? 'open';
  const filters = Object.fromEntries(FILTERS.map((name) => [name, get(name)]));
  const query = {
    ...filters,
    sort: get('sort'),
    status: status === 'all' || status === 'red' ? undefined : status,
    red: status === 'red' || undefined,
  };
  const { me } = useSession();
  // With a narrower filter than a team, people are looking for particular tickets, and so none is folded away.
  const showsCauses = (status === 'open' || status === 'red') && FILTERS.every((name) => name === 'team' || !get(name));
  const openCauses = useAll('/api/v1/causes', {
    query: { status: 'open' },
    isEnabled: showsCauses,
    refetchIntervalMs: 30_000,
  });
  const currentCauses = (showsCauses && !openCauses.error ? (openCauses.data ?? []) : []).filter((cause) =>
    hasTeam(cause, get('team'), me),
  );
  // A new cause would push the tickets down, and fold some of them away.
  const causes = useHeldRows(currentCauses, ({ id }) => id, useIsAnyListHeld(), `${useSearch()} ${openCauses.version}`);
  useRememberedUrl('/');
  const tickets = useList('/api/v1/tickets', {
    query: causes.length > 0 ? { ...query, cause: NOBODY } : query,
    atLeast: 20,
    keepsLast: true,
    refetchIntervalMs: 60_000,
  });
  // The count may predate the first event until it has been refetched.
  const { data: coverage, isFetching } = useGet('/api/v1/coverage');
  const edit = useTicketEdits();
  if (coverage?.repositories === 0 && !isFetching && !tickets.data?.length) return <Redirect to="/start" replace />;

  const isFiltered = Object.values(filters).some(Boolean) || status === 'done' || status === 'all';
  const subtitle = coverage
    ? `${formatNumber(coverage.red)} of ${countRepos(coverage.repositories)} ${coverage.red === 1 || coverage.repositories === 1 ? 'is' : 'are'} red`
    : '\u00a0';
  return (
    <Page
      title={coverage?.red ? `(${coverage.red}) Tickets` : 'Tickets'}
      heading="Tickets"
      subtitle={subtitle}
      actions={
        <>
          {!isServiceMissing(openCauses.error) && (
            <Link className="button" href="/causes">
              Causes
            </Link>
          )}
          <Link className="button" href="/start">
            Connect CI
          </Link>
        </>
      }
    >
      <TicketFilters />
      <TeamWarning />
      {causes.length > 0 && <OpenCauses causes={causes} query={query} edit={edit} />}
      <QueryView
        query={tickets}
        empty={
          causes.length > 0 ? (
            <Empty title="No other tickets" />
          ) : coverage?.red && !isFiltered ? (
            <Loading />
          ) : isFiltered ? (
            <Empty icon={SearchX} title="No ticket matches">
              <Link href="/">Clear the filters</Link>
            </Empty>
          ) : (
            <AllClear>Failures appear here as soon as they are reported.</AllClear>
          )
        }
      >
        {(found) => <TicketList tickets={found} total={tickets.total} edit={edit} />}
      </QueryView>
    </Page>
  );
}

function hasTeam({ teams }: Cause, team: string | undefined, me: Me): boolean {
  if (!team || team === NOBODY) return true;
  const wanted = team === MY_TEAMS ? (me.teams ?? []) : [team];
  return teams.some((known) => wanted.some((name) => isSameName(name, known)));
}
