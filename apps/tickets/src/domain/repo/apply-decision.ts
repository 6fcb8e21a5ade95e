import { countEvents } from '../statistics/count-events';
import { splitTallies, sumTallies } from '../statistics/tally';
import type { Decision } from '../ticket/decision';
import { getNextTimer } from './next-timer';
import type { RepoStatistics } from './repo';
import type { UnitOfWork } from './unit-of-work';

/** Adds a decision to a unit of work, along with the history, statistics and timer that follow from its events. */
export function applyDecision(unit: UnitOfWork, decision: Decision, now: string): void {
  const { id, ci, ticket, lastAnsweredRequest } = decision.state;
  const repo = unit.getRepo(id);
  const isTicketChanged = ticket !== unit.findTicket(id);
  const timerAt = getNextTimer(decision, repo.timerAt, now);
  if (ci === repo.ci && !isTicketChanged && timerAt === repo.timerAt) return;

  for (const event of decision.events) if (event.type === 'ticketChanged') unit.addTicketChange(event);
  if (ticket && isTicketChanged) unit.tickets.set(id, ticket);
  if (timerAt && timerAt !== repo.timerAt) unit.timers.push({ id, dueAt: timerAt });
  const statistics = updateStatistics(unit, repo.statistics, decision, now);
  // The repository is written even if only the ticket has changed, so that its version guards the decision.
  unit.updateRepo(id, { ci, lastAnsweredRequest, timerAt, statistics });
}

function updateStatistics(
  unit: UnitOfWork,
  before: RepoStatistics,
  { state, events }: Decision,
  now: string,
): RepoStatistics {
  const { added, brokenSince } = countEvents(events, {
    repoName: state.repoName,
    brokenSince: before.brokenSince,
    now,
  });
  if (Object.keys(added).length === 0) return { brokenSince, tallies: before.tallies };

  unit.journalEntry = { team: state.policy.team, tallies: added };
  const { kept, page } = splitTallies(sumTallies([before.tallies, added]));
  if (page) unit.tallyPages.push({ id: state.id, tallies: page });
  return { brokenSince, tallies: kept };
}
