import { getCauseIds, getRedFailure, SOURCES, type Ticket } from '@crowsnest/contracts';
import type { ReactNode } from 'react';
import { Link } from 'wouter';
import { getRepoPath } from '../api/fleet';
import { useGithub, type Issue } from '../api/github';
import { useGet } from '../api/queries';
import { RerunButton, Reruns } from '../causes/reruns';
import { TicketCause } from '../causes/ticket-cause';
import { TicketDiagnosis } from '../diagnosis/ticket-diagnosis';
import { Comments } from '../repos/comments';
import { Reactions } from '../repos/reactions';
import { TrackerItems } from '../trackers/tracker-items';
import { useKeys } from '../ui/keys';
import { Page, Panel } from '../ui/page';
import { Empty, QueryView } from '../ui/query-states';
import { Notice, State } from '../ui/state';
import { Avatar, dateTime, ExternalLink, pluralize, Time } from '../ui/text';
import { useCanEdit, useTicketEdits } from './edits';
import { RelatedThreads } from './related-threads';
import { TicketActions } from './ticket-actions';
import { getTone, PriorityTag, TicketStatusText } from './ticket-status';
import { Timeline } from './timeline';
import { Workflows } from './workflows';

const BACK = { label: 'Tickets', to: '/' };
const RERUN_SOURCES: readonly string[] = [SOURCES.githubActions, SOURCES.gitlabCi];

export default function TicketPage({ id }: { id: string }): ReactNode {
  const query = useGet('/api/v1/tickets/:id', { params: { id } });
  const { data: ticket } = query;
  // Linking a discussion emits no ticket event, so this polls for it.
  useGet('/api/v1/tickets/:id', { params: { id }, refetchIntervalMs: 2_000, isEnabled: ticket?.discussion === null });
  const edit = useTicketEdits();
  const canEdit = useCanEdit();
  useKeys({ e: () => ticket?.status === 'open' && canEdit(ticket) && edit([ticket], { status: 'done' }) });
  return (
    <Page
      title={ticket?.repo ?? 'Ticket'}
      back={BACK}
      subtitle={ticket && <Summary ticket={ticket} />}
      actions={
        ticket &&
        !ticket.mergedInto &&
        canEdit(ticket) && (
          <>
            {ticket.redWorkflows.some(({ source }) => RERUN_SOURCES.includes(source)) && (
              <RerunButton path="/api/v1/tickets/:id/reruns" id={ticket.id} />
            )}
            <TicketActions tickets={[ticket]} edit={edit} />
          </>
        )
      }
    >
      <QueryView query={query}>{(found) => <Details ticket={found} />}</QueryView>
    </Page>
  );
}

function Summary({ ticket }: { ticket: Ticket }): ReactNode {
  const { team, assignee, snoozedUntil, occurrenceCount, repoUrl, repo } = ticket;
  return (
    <div className="line wide">
      <strong className={`tone-${getTone(ticket)}`}>
        <State tone={getTone(ticket)}>
          <TicketStatusText ticket={ticket} />
        </State>
      </strong>
      <span>{pluralize(occurrenceCount, 'failure')}</span>
      <PriorityTag priority={ticket.priority} />
      {team && <Link href={`/?team=${encodeURIComponent(team)}`}>Team {team}</Link>}
      <span className="state">
        {assignee ? (
          <>
            <Avatar login={assignee} size={18} />
            {assignee}
          </>
        ) : (
          'Unassigned'
        )}
      </span>
      {snoozedUntil && <span>Snoozed until {dateTime(snoozedUntil)}</span>}
      <Link href={getRepoPath(repo)}>Overview</Link>
      <Link href={`/health?repo=${encodeURIComponent(repo)}`}>Health</Link>
      {repoUrl && <ExternalLink href={repoUrl}>Repository</ExternalLink>}
    </div>
  );
}

function Details({ ticket }: { ticket: Ticket }): ReactNode {
  const { mergedInto, workflowName, source, message, runUrl, failedJobs, lastSeenAt, discussion } = ticket;
  const issuePath = discussion && `/repos/${discussion.repo}/issues/${discussion.number}`;
  return (
    <>
      {mergedInto && (
        <Notice>
          After a rename, <Link href={`/tickets/${mergedInto}`}>another ticket</Link> now tracks this repository.
        </Notice>
      )}
      {getCauseIds(ticket).map((id) => (
        <TicketCause key={id} id={id} />
      ))}
      <div className="columns">
        <div className="stack wide">
          <TicketDiagnosis ticket={ticket} />
          <RelatedThreads ticket={ticket} />
          <TrackerItems
            of="tickets"
            id={ticket.id}
            episode={ticket.episode?.number}
            isRed={ticket.redWorkflowCount > 0}
          />
          <Panel
            title="Latest failure"
            note={
              <>
                {workflowName && `${workflowName} · `}
                {source} · reported <Time at={lastSeenAt} />
              </>
            }
            actions={runUrl && <ExternalLink href={runUrl}>Open the run</ExternalLink>}
          >
            <div className="stack">
              {message ? <pre className="message">{message}</pre> : <p className="muted">No message was reported.</p>}
              {failedJobs.map(({ name, steps, url }, index) => (
                <div key={index} className="line">
                  <State tone="bad">
                    <ExternalLink href={url}>{name}</ExternalLink>
                  </State>
                  <span className="muted">{steps.join(', ')}</span>
                </div>
              ))}
            </div>
          </Panel>
          <Panel title="Workflows" isFlush>
            <Workflows
              repo={ticket.repo}
              repoUrl={ticket.repoUrl}
              shownDiagnosisId={getRedFailure(ticket).diagnosis?.id}
            />
          </Panel>
          {RERUN_SOURCES.some((name) => [ticket, ...ticket.redWorkflows].some((from) => from.source === name)) && (
            <Reruns path="/api/v1/tickets/:id/reruns" id={ticket.id} />
          )}
          <Panel title="Episodes" isFlush>
            <Timeline ticket={ticket} />
          </Panel>
        </div>
        <Panel title="Discussion" actions={issuePath && <Link href={issuePath}>Issue #{discussion.number}</Link>}>
          {issuePath ? (
            <Discussion repo={discussion.repo} path={issuePath} />
          ) : (
            <Empty title="The discussion is being created" />
          )}
        </Panel>
      </div>
    </>
  );
}

function Discussion({ repo, path }: { repo: string; path: string }): ReactNode {
  const issue = useGithub<Issue>(path, { refetchIntervalMs: 10_000 });
  return (
    <QueryView query={issue}>
      {({ reactions }) => (
        <div className="stack">
          <Reactions rollup={reactions} />
          <Comments repo={repo} issuePath={path} />
        </div>
      )}
    </QueryView>
  );
}
