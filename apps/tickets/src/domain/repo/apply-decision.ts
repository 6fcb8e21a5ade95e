import type { RepoPolicy } from '../policy/policy';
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
  const isFirstTeam = getsFirstTeam(repo.statistics, decision.state.policy);
  if (ci === repo.ci && !isTicketChanged && timerAt === repo.timerAt && !isFirstTeam) return;

  for (const event of decision.events) if (event.type === 'ticketChanged') unit.addTicketChange(event);
  if (ticket && isTicketChanged) unit.tickets.set(id, ticket);
  if (timerAt && timerAt !== repo.timerAt) unit.timers.push({ id, dueAt: timerAt });
  if (isFirstTeam && repo.version > 0) {
    const { tallies } = repo.statistics;
    unit.teamHandover = {
      team: decision.state.policy.team,
      isTeamOnly: true,
      tallies,
      pages: { id, version: repo.version },
    };
  }
  const statistics = updateStatistics(unit, repo.statistics, decision, now);
  // The repository is written even if only the ticket has changed, so that its version guards the decision.
  unit.updateRepo(id, { ci, lastAnsweredRequest, timerAt, statistics });
}

export function getsFirstTeam({ hasNeverHadTeam }: RepoStatistics, { team }: RepoPolicy): boolean {
  return hasNeverHadTeam === true && team !== null;
}

function updateStatistics(
  unit: UnitOfWork,
  before: RepoStatistics,
  { state, events }: Decision,
  now: string,
): RepoStatistics {
  const { added, brokenSince, lastRecovery } = countEvents(events, {
    repoName: state.repoName,
    brokenSince: before.brokenSince,
    lastRecovery: before.lastRecovery,
    now,
  });
  const hasNeverHadTeam = state.policy.team === null ? before.hasNeverHadTeam : undefined;
  if (Object.keys(added).length === 0) return { brokenSince, lastRecovery, hasNeverHadTeam, tallies: before.tallies };

  unit.journalEntry = { team: state.policy.team, tallies: added };
  const { kept, page } = splitTallies(sumTallies([before.tallies, added]));
  if (page) unit.tallyPages.push({ id: state.id, tallies: page });
  return { brokenSince, lastRecovery, hasNeverHadTeam, tallies: kept };
}
