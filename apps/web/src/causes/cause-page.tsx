import type { Cause, CauseDetails } from '@crowsnest/contracts';
import type { ReactNode } from 'react';
import { Link } from 'wouter';
import { useGet } from '../api/queries';
import { LogExcerpt } from '../diagnosis/log-excerpt';
import { TrackerItems } from '../trackers/tracker-items';
import { ForMembers } from '../ui/for-members';
import { Page, Panel, StatGrid } from '../ui/page';
import { QueryView } from '../ui/query-states';
import { StateIcon } from '../ui/state';
import { dateTime, formatNumber, Time } from '../ui/text';
import { CauseActions } from './cause-actions';
import { CauseRepos } from './cause-repos';
import { getCauseTone, listTeams } from './cause-text';
import { Reruns } from './reruns';

const MAX_TEAMS = 10;
/** Someone else's new title or note changes no ticket, and so causes no event. */
const REFETCH_INTERVAL_MS = 15_000;

export default function CausePage({ id }: { id: string }): ReactNode {
  const query = useGet('/api/v1/causes/:id', { params: { id }, refetchIntervalMs: REFETCH_INTERVAL_MS });
  const { data: cause } = query;
  return (
    <Page
      title={cause?.title ?? 'Cause'}
      back={{ label: 'Causes', to: '/causes' }}
      subtitle={cause && <Summary cause={cause} />}
      actions={
        cause && (
          <ForMembers>
            <CauseActions cause={cause} />
          </ForMembers>
        )
      }
    >
      <QueryView query={query}>{(found) => <Details cause={found} />}</QueryView>
    </Page>
  );
}

function Summary({ cause }: { cause: Cause }): ReactNode {
  const { id, closedAt, teams, assignee } = cause;
  const tone = getCauseTone(cause);
  return (
    <div className="line wide">
      <strong className={`tone-${tone}`}>
        <span className="cause-title">
          <StateIcon tone={tone} />
          {closedAt ? (
            <span>
              Ended <Time at={closedAt} />
            </span>
          ) : (
            <span>
              Open for <Time at={cause.firstFailure.at} isSpan />
            </span>
          )}
        </span>
      </strong>
      {teams.length > 0 && <span>Teams: {listTeams(cause, MAX_TEAMS)}</span>}
      <span>{assignee ? `Assigned to ${assignee}` : 'Unassigned'}</span>
      <Link href={`/?cause=${id}&status=all`}>Its tickets</Link>
    </div>
  );
}

function Details({ cause }: { cause: CauseDetails }): ReactNode {
  const { id, firstFailure, excerpt, keyLine, note } = cause;
  return (
    <>
      <StatGrid
        items={[
          ['Still red', formatNumber(cause.redCount)],
          ['Recovered', formatNumber(cause.recoveredCount), `of ${formatNumber(cause.repoCount)}`],
          ['Red for another reason', formatNumber(cause.otherCount)],
          ['Resolved', formatNumber(cause.resolvedCount), 'without a passing run'],
        ]}
      />
      {note && (
        <Panel title="Note">
          <p className="cause-note">{note}</p>
        </Panel>
      )}
      <Panel
        title="First failure"
        note={
          <>
            <Link href={`/tickets/${firstFailure.ticketId}`}>{firstFailure.repo}</Link> · {dateTime(firstFailure.at)}
          </>
        }
      >
        <div className="stack">
          <p className="headline">{firstFailure.headline}</p>
          {excerpt.length > 0 && <LogExcerpt excerpt={excerpt} keyLine={keyLine} />}
        </div>
      </Panel>
      <TrackerItems of="causes" id={id} isRed={cause.status === 'open'} />
      <Reruns path="/api/v1/causes/:id/reruns" id={id} />
      <CauseRepos cause={cause} />
    </>
  );
}
