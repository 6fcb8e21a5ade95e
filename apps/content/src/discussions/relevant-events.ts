/** Most ticket events change no issue. These functions skip them, first by their headers and then by their content. */
import { collapseRepeatFailures, hasDiscussion, isRepeatFailure, type BusRecord } from '@crowsnest/bus';
import type { TicketEvent } from '@crowsnest/contracts';

/** A repeat failure changes no issue, so it is parsed only if its ticket still has no discussion. */
export function selectRecordsToParse(records: readonly BusRecord[]): BusRecord[] {
  return collapseRepeatFailures(records).filter((record) => !isRepeatFailure(record) || !hasDiscussion(record));
}

/** Takes one ticket's events, in order. */
export function selectEventsToSync(events: readonly TicketEvent[]): TicketEvent[] {
  return events.filter(({ data: { ticket, change } }, index) => {
    // A further failure matters only if the issue is missing, and the ticket's first event here creates that.
    if (change.type === 'failed') return index === 0;
    // An `updated` event changes only derived fields, such as the team. Of those, an issue shows only the headline.
    return change.type !== 'updated' || change.answers !== undefined || !ticket.discussion || Boolean(ticket.diagnosis);
  });
}
