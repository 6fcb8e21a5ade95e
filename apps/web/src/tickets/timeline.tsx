import { describeUnfixed, getForgeRepoUrl, type Episode, type HistoryEntry, type Ticket } from '@crowsnest/contracts';
import { useState, type ReactNode } from 'react';
import { useList } from '../api/queries';
import { Empty, QueryError, QueryView } from '../ui/query-states';
import { StateIcon, type Tone } from '../ui/state';
import { dateTime, duration, ExternalLink, pluralize, Time } from '../ui/text';
import { Commit } from './commit-links';

const INITIAL_ENTRIES = 6;

export function Timeline({ ticket }: { ticket: Ticket }): ReactNode {
  const params = { id: ticket.id };
  const history = useList('/api/v1/tickets/:id/history', { params });
  const episodes = useList('/api/v1/tickets/:id/episodes', { params, query: { limit: 100 } });
  return (
    <QueryView query={history} empty={<Empty title="Its history has expired" />}>
      {(entries) => (
        <>
          {episodes.error && !history.error && <QueryError query={episodes} />}
          {groupByEpisode(entries).map((stretch, index) => (
            <TimelineSection
              key={stretch.at(-1)?.version}
              ticket={ticket}
              entries={stretch}
              isLatest={index === 0}
              episode={episodes.data?.find(({ number }) => number === stretch[0]?.episode)}
            />
          ))}
        </>
      )}
    </QueryView>
  );
}

/** Groups the entries into episodes, and the gaps between episodes. */
function groupByEpisode(entries: readonly HistoryEntry[]): HistoryEntry[][] {
  const sections: HistoryEntry[][] = [];
  for (const [index, entry] of entries.entries()) {
    if (index > 0 && entries[index - 1]?.episode === entry.episode) sections.at(-1)?.push(entry);
    else sections.push([entry]);
  }
  return sections;
}

function TimelineSection({
  ticket,
  entries,
  episode,
  isLatest,
}: {
  ticket: Ticket;
  entries: readonly HistoryEntry[];
  episode?: Episode;
  isLatest: boolean;
}): ReactNode {
  const [isExpanded, setExpanded] = useState(false);
  const number = entries[0]?.episode;
  return (
    <details className="episode" open={isLatest}>
      <summary>
        <strong>{number ? `Episode ${number}` : 'While resolved'}</strong>
        {episode && (
          <span className="muted">
            {dateTime(episode.openedAt)} ·{' '}
            {episode.resolvedAt
              ? `lasted ${duration(Math.round((Date.parse(episode.resolvedAt) - Date.parse(episode.openedAt)) / 1000))}`
              : 'still open'}{' '}
            · {pluralize(episode.failures, 'failure')}
          </span>
        )}
      </summary>
      <ol className="timeline">
        {entries.slice(0, isExpanded ? undefined : INITIAL_ENTRIES).map((entry) => (
          <Entry key={entry.version} ticket={ticket} entry={entry} />
        ))}
      </ol>
      {!isExpanded && entries.length > INITIAL_ENTRIES && (
        <button type="button" className="button small quiet" onClick={() => setExpanded(true)}>
          Show {entries.length - INITIAL_ENTRIES} earlier
        </button>
      )}
    </details>
  );
}

function Entry({ ticket, entry }: { ticket: Ticket; entry: HistoryEntry }): ReactNode {
  const run = entry.run ?? entry.pass;
  const tone: Tone = entry.run ? 'bad' : entry.pass ? 'good' : 'plain';
  return (
    <li>
      <StateIcon tone={tone} />
      <div className="grow">
        <div className="line">
          <span>{describeEntry(entry)}</span>
          {run?.runUrl && (
            <ExternalLink href={run.runUrl}>
              {run.runNumber === undefined ? 'Run' : `Run ${run.runNumber}`}
            </ExternalLink>
          )}
          {run?.commit && (
            <Commit
              host={{ source: run.source, repoUrl: getForgeRepoUrl(run.runUrl) ?? ticket.repoUrl }}
              sha={run.commit}
            />
          )}
        </div>
        {entry.run?.message && <p className="muted clip">{entry.run.message}</p>}
      </div>
      <span className="muted">
        <Time at={run?.finishedAt ?? entry.at} />
      </span>
    </li>
  );
}

function describeEntry(entry: HistoryEntry): string {
  const { type, actor, run, pass, reason, unfixed, assignee, snoozedUntil, previousRepo } = entry;
  if (unfixed && !pass && unfixed.reason !== 'resolved' && reason !== 'retired') return describeUnfixed(unfixed);
  if (run)
    return `${run.workflowName ?? 'A workflow'} failed${run.runAttempt > 1 ? ` on attempt ${run.runAttempt}` : ''}`;
  const who = actor ?? 'Crowsnest';
  const green = pass ? `${pass.workflowName ?? 'The workflow'} passed` : 'No workflow counts as red';
  const sentences: Partial<Record<HistoryEntry['type'], string>> = {
    resolved:
      reason === 'retired'
        ? 'The repository was archived or deleted'
        : reason
          ? `${green}, which resolved it`
          : `${who} resolved it${unfixed ? ', although the last run failed' : ''}`,
    passing: green,
    reopened: `${who} reopened it`,
    assigned: assignee
      ? assignee === actor
        ? `${who} took it`
        : `${who} assigned it to ${assignee}`
      : `${who} unassigned it`,
    snoozed: `${who} snoozed it until ${snoozedUntil && dateTime(snoozedUntil)}`,
    unsnoozed: actor ? `${who} ended the snooze` : 'The snooze ended',
    renamed: `Renamed from ${previousRepo}`,
    updated: entry.causeId ? `${who} put it in a cause` : `${who} took it out of its cause`,
    merged: 'Merged into another ticket',
  };
  return sentences[type] ?? 'Changed';
}
