import { countRepos } from '@crowsnest/contracts';
import { countBy } from 'es-toolkit/array';
import { Maximize, Minimize, SearchX } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link } from 'wouter';
import { useWholeFleet } from '../api/fleet';
import { TeamWarning } from '../tickets/team-warning';
import { TeamFilter } from '../tickets/ticket-filters';
import { FilterChip, useUrlState } from '../ui/filters';
import { useKeys } from '../ui/keys';
import { useRememberedUrl } from '../ui/last-urls';
import { Page } from '../ui/page';
import { Empty, QueryView } from '../ui/query-states';
import { SearchBox } from '../ui/search-box';
import { formatNumber } from '../ui/text';
import { FleetGrid, type Cell } from './fleet-grid';
import { SHOWN_STATUSES, STATUS_STYLES, useShownStatus } from './repo-status';

export default function FleetPage(): ReactNode {
  const [get, set] = useUrlState();
  const isWall = get('wall') !== undefined;
  const fleet = useWholeFleet(get('team'));
  const getStatus = useShownStatus();
  useRememberedUrl('/fleet');
  useKeys({ Escape: () => set({ wall: undefined }) });

  const words = get('search')?.toLowerCase().split(/\s+/) ?? [];
  const cells = fleet.data
    ?.filter(({ repo }) => words.every((word) => repo.toLowerCase().includes(word)))
    .map((repo): Cell => ({ repo, status: getStatus(repo) }));
  const wallButton = (
    <button type="button" className="button" onClick={() => set({ wall: isWall ? undefined : '1' })}>
      {isWall ? <Minimize /> : <Maximize />}
      {isWall ? 'Leave the wall view' : 'Wall view'}
    </button>
  );
  const empty =
    get('team') || words.length > 0 ? (
      <Empty icon={SearchX} title="No repository matches">
        <Link href="/fleet">Clear the filters</Link>
      </Empty>
    ) : (
      <Empty title="No repository has reported yet">
        <Link href="/start">Connect your CI</Link>
      </Empty>
    );
  return (
    <div className={isWall ? 'fleet wall' : 'fleet'}>
      <Page
        title="Fleet"
        subtitle={cells && <Legend cells={cells} />}
        actions={
          <>
            {isWall && <FilterChip name="search" label="Search" />}
            {wallButton}
          </>
        }
      >
        {!isWall && (
          <div className="toolbar">
            <SearchBox />
            <TeamFilter offersMine offersNone />
          </div>
        )}
        <TeamWarning />
        <QueryView query={{ ...fleet, data: cells }} empty={empty}>
          {(found) => <FleetGrid cells={found} fitsScreen={isWall} />}
        </QueryView>
      </Page>
    </div>
  );
}

function Legend({ cells }: { cells: readonly Cell[] }): ReactNode {
  const counts = countBy(cells, ({ status }) => status);
  return (
    <div className="line wide">
      <span>{countRepos(cells.length)}</span>
      {SHOWN_STATUSES.filter((status) => counts[status]).map((status) => (
        <span key={status} className="state">
          <i className={`cell ${status}`} aria-hidden />
          {STATUS_STYLES[status].label}: {formatNumber(counts[status])}
        </span>
      ))}
    </div>
  );
}
