import { isStartUnknown, type Ticket } from '@crowsnest/contracts';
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

const PRIORITY_CLASSES = { critical: 'tag bad', high: 'tag warn', low: 'tag' };

export function PriorityTag({ priority = 'normal' }: Pick<Ticket, 'priority'>): ReactNode {
  return priority !== 'normal' && <span className={PRIORITY_CLASSES[priority]}>{capitalize(priority)} priority</span>;
}
