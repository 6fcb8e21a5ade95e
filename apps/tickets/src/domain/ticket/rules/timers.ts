/** What the passing of time does: a snooze ends, and an expected run that has not come counts as one failure. */
import { describeDuration, type Run } from '@crowsnest/contracts';
import { chain, changeTicket, withoutEvents, type Decision, type Step } from '../decision';
import { getAwaitedRuns, getExpectedRuns, type ExpectedRun } from '../expected-runs';
import { updateCi, type State } from '../state';
import { snoozeTicket } from '../ticket-changes';
import { recordFailure } from './runs';

export function fireTimer(state: State, now: string): Decision {
  const dueRuns = getAwaitedRuns(state).filter(({ dueAt }) => dueAt <= now);
  return chain(
    { state, events: [{ type: 'timerFired' }] },
    (current) => endSnooze(current, now),
    ...dueRuns.map(
      (run): Step =>
        (current) =>
          recordMissedRun(current, run, now),
    ),
  );
}

function endSnooze(state: State, now: string): Decision {
  const { ticket } = state;
  if (!ticket?.snoozedUntil || ticket.snoozedUntil > now) return withoutEvents(state);
  return changeTicket(state, snoozeTicket(ticket, null, { at: now, actor: null, via: 'timer' }));
}

function recordMissedRun(state: State, run: ExpectedRun, now: string): Decision {
  const expected = getExpectedRuns(state);
  const stillMissing = state.ci.missedRuns.filter((missed) => expected.some(({ key }) => key === missed.key));
  const next = updateCi(state, { missedRuns: [...stillMissing, { key: run.key, dueAt: run.dueAt }] });
  return recordFailure(next, toFailure(run, state.repoName, now), { opensTicket: true, isLatest: true });
}

function toFailure({ key, ref, workflow, withinMs, dueAt }: ExpectedRun, repo: string, now: string): Run {
  const name = ref.workflowName ?? ref.workflowId ?? 'The workflow';
  const lastReport = workflow ? `A run has been expected since ${workflow.heardAt}.` : 'It has never reported.';
  return {
    ...ref,
    repo,
    status: 'failure',
    runAttempt: 1,
    message: `${name} has reported nothing for ${describeDuration(withinMs / 1000)}. ${lastReport}`,
    finishedAt: dueAt,
    reportId: key,
    acceptedAt: now,
    via: 'timer',
  };
}
