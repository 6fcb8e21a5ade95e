import { isStartUnknown, type Ticket } from '@crowsnest/contracts';
import { ChevronDown, ChevronsUp, ChevronUp } from 'lucide-react';
import type { ReactNode } from 'react';
import type { Tone } from '../ui/state';
import { capitalize, Time } from '../ui/text';

export function getTone({ status, redSince }: Ticket): Tone {
  return redSince ? 'bad' : status === 'open' ? 'good' : 'plain';
}

/** Shows a ticket's state, and how long it has been in it. */
export function TicketStatusText({ ticket }: { ticket: Ticket }): ReactNode {
  const { status, redSince, passingSince, episode } = ticket;
  if (redSince)
    return (
      <span>
        Red for {isStartUnknown(ticket) && 'at least '}
        <Time at={redSince} isSpan />
      </span>
    );
  if (status === 'open')
    return passingSince ? (
      <span>
        Passing for <Time at={passingSince} isSpan />
      </span>
    ) : (
      <span>Open, nothing red</span>
    );
  return <span>Resolved {episode?.resolvedAt && <Time at={episode.resolvedAt} />}</span>;
}

const PRIORITY_TAGS = {
  critical: { className: 'tag bad', Icon: ChevronsUp },
  high: { className: 'tag warn', Icon: ChevronUp },
  low: { className: 'tag', Icon: ChevronDown },
};

export function PriorityTag({ priority = 'normal' }: Pick<Ticket, 'priority'>): ReactNode {
  if (priority === 'normal') return null;
  const { className, Icon } = PRIORITY_TAGS[priority];
  return (
    <span className={className} title="Priority">
      <Icon size={12} />
      {capitalize(priority)}
      <span className="unseen"> priority</span>
    </span>
  );
}
