import { describeStall, type Radar, type RadarRepository } from '@crowsnest/contracts';
import { EyeOff, Pin, X } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link } from 'wouter';
import { useAction } from '../api/actions';
import { call } from '../api/client';
import { showToast } from '../api/toast-store';
import { ActionButton } from '../ui/action-button';
import { Sparkline } from '../ui/charts';
import { useUrlState } from '../ui/filters';
import { ForMembers } from '../ui/for-members';
import { State } from '../ui/state';
import { Table, type Column } from '../ui/table';
import { formatNumber, signed, Time } from '../ui/text';
import { SignalTag } from './signals';
import { WeeklyChange } from './weekly-change';

const NONE = <span className="muted">–</span>;

function getRecentGain({ recentStars }: RadarRepository): number | null {
  const known = recentStars.filter((count) => count !== null);
  return known.length > 1 ? Number(known.at(-1)) - Number(known[0]) : null;
}

const COLUMNS: readonly Column<RadarRepository>[] = [
  {
    label: 'Repository',
    order: ({ fullName }) => fullName.toLowerCase(),
    cell: ({ githubRepoId, fullName, description, syncError, reason }) => (
      <div className="subject">
        <Link className="strong" href={`/momentum/${githubRepoId}`}>
          {fullName}
        </Link>
        <p className="muted clip" title={syncError ?? undefined}>
          {syncError ? <State tone="warn">{syncError}</State> : description}
        </p>
        {reason && <p className="reason">{reason}</p>}
      </div>
    ),
  },
  {
    label: 'Stars',
    kind: 'number',
    order: (entry) => entry.currentStars,
    cell: (entry) => formatNumber(entry.currentStars),
  },
  {
    label: '7 days',
    kind: 'number',
    order: (entry) => (entry.isReadingCurrent ? entry.weeklyChange : null),
    cell: (entry) => <WeeklyChange repository={entry} />,
  },
  {
    label: '30 days',
    order: getRecentGain,
    cell: (entry) => (
      <Sparkline values={entry.recentStars} label={`${signed(getRecentGain(entry) ?? 0)} stars in 30 days`} />
    ),
  },
  {
    label: 'Signals',
    order: ({ signals }) => -signals.length || null,
    cell: ({ signals, precedingRelease, isArchived, stall }) =>
      signals.length > 0 || isArchived || stall ? (
        <div className="line">
          {signals.map((signal) => (
            <SignalTag key={signal} signal={signal} />
          ))}
          {precedingRelease && <span className="muted">after {precedingRelease.tagName}</span>}
          {isArchived && <SignalTag signal="archived" />}
          {stall && <SignalTag signal="stalled" title={describeStall(stall)} />}
        </div>
      ) : (
        NONE
      ),
  },
  {
    label: 'Latest release',
    order: ({ latestRelease }) => latestRelease && -Date.parse(latestRelease.publishedAt),
    cell: ({ latestRelease: release }) =>
      release ? (
        <div>
          <span>{release.tagName}</span>
          <p className="muted">
            <Time at={release.publishedAt} />
          </p>
        </div>
      ) : (
        NONE
      ),
  },
  {
    label: 'CI',
    order: ({ ci }) => ci && Number(ci.status === 'green'),
    cell: ({ ci }) =>
      ci ? (
        <Link href={`/tickets/${ci.ticketId}`}>
          <State tone={ci.status === 'red' ? 'bad' : 'good'}>{ci.status === 'red' ? 'Red' : 'Green'}</State>
        </Link>
      ) : (
        NONE
      ),
  },
];

export function RadarTable({
  radar: { id, source },
  entries,
}: {
  radar: Radar;
  entries: readonly RadarRepository[];
}): ReactNode {
  const [get, set] = useUrlState();
  const undoRemoval = useAction(async ({ githubRepoId, isPinned }: RadarRepository) =>
    isPinned
      ? void (await call('POST /api/v1/radars/:id/repos', { params: { id }, body: { repo: githubRepoId } }))
      : call('DELETE /api/v1/radars/:id/hidden/:githubRepoId', { params: { id, githubRepoId } }),
  );
  const remove = useAction(async (entry: RadarRepository) => {
    await call('DELETE /api/v1/radars/:id/repos/:githubRepoId', { params: { id, githubRepoId: entry.githubRepoId } });
    showToast({ text: `${entry.isPinned ? 'Removed' : 'Hid'} ${entry.fullName}.`, undo: () => undoRemoval.run(entry) });
  });
  const togglePin = useAction(({ githubRepoId, isPinned }: RadarRepository) =>
    call('PATCH /api/v1/radars/:id/repos/:githubRepoId', {
      params: { id, githubRepoId },
      body: { isPinned: !isPinned },
    }),
  );
  const actions: Column<RadarRepository> = {
    label: 'Actions',
    kind: 'actions',
    cell: (entry) => (
      <ForMembers>
        {source && (
          <ActionButton
            className={entry.isPinned ? 'button small' : 'button small quiet'}
            aria-label={`Pin ${entry.fullName}`}
            aria-pressed={entry.isPinned}
            title={entry.isPinned ? 'Pinned: it stays on the radar' : 'Pin it, to keep it on the radar'}
            onClick={() => togglePin.run(entry)}
          >
            <Pin fill={entry.isPinned ? 'currentColor' : 'none'} />
          </ActionButton>
        )}
        <ActionButton
          className="button small quiet"
          title={entry.isPinned ? 'Remove it' : 'Hide it from this radar'}
          aria-label={`${entry.isPinned ? 'Remove' : 'Hide'} ${entry.fullName}`}
          onClick={() => remove.run(entry)}
        >
          {entry.isPinned ? <X /> : <EyeOff />}
        </ActionButton>
      </ForMembers>
    ),
  };
  return (
    <Table
      label="Repositories"
      rows={entries}
      getKey={(entry) => entry.githubRepoId}
      columns={[...COLUMNS, actions]}
      sort={{ label: get('sort') ?? (source ? '' : '7 days'), isAscending: get('order') === 'asc' }}
      onSort={({ label, isAscending }) => set({ sort: label, order: isAscending ? 'asc' : undefined })}
    />
  );
}
