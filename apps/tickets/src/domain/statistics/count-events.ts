/** Derives a repository's statistics from the events that the ticket rules returned. */
import { isRed, LIMITS, truncate } from '@crowsnest/contracts';
import type { Tallies, Tally, WorkflowRef } from '@crowsnest/entities';
import { DAY_MS, earliest, secondsBetween } from '@crowsnest/utils';
import type { DomainEvent } from '../ticket/events';
import { addTally, EMPTY_TALLY, roundDuration } from './tally';

export interface Recovery {
  readonly brokenSince: string;
  readonly at: string;
}

export interface CountingContext {
  readonly repoName: string;
  /** Since when one workflow or another has been red without a break. A recovery is measured from here. */
  readonly brokenSince?: string;
  readonly lastRecovery?: Recovery;
  readonly now: string;
}

export function countEvents(
  events: readonly DomainEvent[],
  context: CountingContext,
): { added: Tallies; brokenSince?: string; lastRecovery?: Recovery } {
  const added: Tallies = {};
  const count = (at: string, counts: Partial<Tally>): void => {
    const date = getCountingDate(at, context.now);
    if (date) added[date] = addTally(added[date] ?? EMPTY_TALLY, counts);
  };

  const countRecovery = ({ brokenSince, at }: Recovery, times: number): void =>
    count(at, { recoveries: { [roundDuration(secondsBetween(brokenSince, at))]: times } });

  let { brokenSince, lastRecovery } = context;
  for (const event of events) {
    if (event.type === 'runCounted') {
      const flakes = event.flakyWorkflow && { [toFlakeKey(context.repoName, event.flakyWorkflow)]: 1 };
      count(event.at, { runs: 1, failures: event.status === 'failure' ? 1 : 0, flakes });
    }
    if (event.type === 'flakeCorrected') {
      count(event.at, { flakes: { [toFlakeKey(context.repoName, event.workflow)]: event.change } });
    }
    if (event.type === 'ticketChanged') {
      const { before, ticket, entry, recoveredAt, isCorrection } = event;
      if (ticket.episode && ticket.episode.number !== before?.episode?.number) {
        count(ticket.episode.openedAt, { episodes: 1 });
      }
      if (isCorrection && lastRecovery && ticket.redSince && ticket.redSince <= lastRecovery.at) {
        countRecovery(lastRecovery, -1);
        ({ brokenSince } = lastRecovery);
      }
      if (entry.turn) {
        lastRecovery =
          entry.turn === 'fixed' && recoveredAt && brokenSince ? { brokenSince, at: recoveredAt } : undefined;
        if (lastRecovery) countRecovery(lastRecovery, 1);
      }
      brokenSince = isRed(ticket) ? earliest([brokenSince, ticket.redSince]) : undefined;
    }
  }
  return { added, brokenSince, lastRecovery };
}

/** A time in the future counts as today. A time before the statistics begin is not counted. */
function getCountingDate(at: string, now: string): string | undefined {
  const date = at.slice(0, 10);
  const today = now.slice(0, 10);
  if (date >= today) return today;
  return Date.parse(now) - Date.parse(at) > LIMITS.historyDays * DAY_MS ? undefined : date;
}

function toFlakeKey(repoName: string, { source, workflowId, workflowName }: WorkflowRef): string {
  const name = workflowName ?? workflowId;
  return JSON.stringify([repoName, truncate(source, 40), name ? truncate(name, 100) : null]);
}
