import type { Cause } from '@crowsnest/contracts';
import { ChevronDown, ChevronRight } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { Link } from 'wouter';
import type { Query } from '../api/client';
import { useList } from '../api/queries';
import type { Edit } from '../tickets/edits';
import { TicketList } from '../tickets/ticket-list';
import { Empty, QueryView } from '../ui/query-states';
import { StateIcon } from '../ui/state';
import { Avatar, formatNumber } from '../ui/text';
import { getCauseHeadline, listTeams } from './cause-text';

const MAX_TEAMS = 3;

interface FoldProps {
  /** The filters and the order of the page. */
  readonly query: Query;
  readonly edit: Edit;
}

/** Each cause is one row, which unfolds to its red tickets. */
export function OpenCauses({ causes, ...fold }: FoldProps & { causes: readonly Cause[] }): ReactNode {
  return (
    <ul className="panel open-causes" aria-label="Open causes">
      {causes.map((cause) => (
        <CauseRow key={cause.id} cause={cause} {...fold} />
      ))}
    </ul>
  );
}

function CauseRow({ cause, ...fold }: FoldProps & { cause: Cause }): ReactNode {
  const [isUnfolded, setUnfolded] = useState(false);
  const { id, title, repoCount, recoveredCount, assignee, note, firstFailure } = cause;
  return (
    <li className="cause">
      <div className="cause-row">
        <StateIcon tone="bad" />
        <div className="grow">
          <Link className="cause-link" href={`/causes/${id}`}>
            {getCauseHeadline(cause)}
          </Link>
          <p className="muted clip">
            {[listTeams(cause, MAX_TEAMS), note ?? firstFailure.headline].filter(Boolean).join(' · ')}
          </p>
        </div>
        {assignee && (
          <span className="state">
            <Avatar login={assignee} size={18} />
            {assignee}
          </span>
        )}
        <span className="tag">
          {formatNumber(recoveredCount)} of {formatNumber(repoCount)} recovered
        </span>
        <button
          type="button"
          className="button small"
          aria-label={`Tickets of ${title}`}
          aria-expanded={isUnfolded}
          onClick={() => setUnfolded(!isUnfolded)}
        >
          {isUnfolded ? <ChevronDown /> : <ChevronRight />}
          Tickets
        </button>
      </div>
      {isUnfolded && <FoldedTickets cause={cause} {...fold} />}
    </li>
  );
}

function FoldedTickets({ cause, query, edit }: FoldProps & { cause: Cause }): ReactNode {
  const tickets = useList('/api/v1/tickets', { query: { ...query, cause: cause.id, red: true, limit: 20 } });
  return (
    <QueryView query={tickets} empty={<Empty title="None of its tickets is red" />}>
      {(found) => <TicketList tickets={found} total={tickets.total} edit={edit} foldedUnder={cause.title} />}
    </QueryView>
  );
}
