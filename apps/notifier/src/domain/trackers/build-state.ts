/** Decides what a tracker may be told about a build. Only passing runs make it `fixed`. */
import {
  describeUnfixed,
  getWorkflowLabel,
  isRed,
  type Cause,
  type HistoryEntry,
  type Ticket,
  type TicketEvent,
} from '@crowsnest/contracts';
import type { BuildState, NotificationState, StoredTrackerItem } from '@crowsnest/entities';
import type { Rule } from '../notification-rules';
import { isFixedByPass } from '../ticket-failures';

export interface Observation {
  readonly build: BuildState;
  readonly isOver: boolean;
}

/** An episode can end, and others can follow, between two looks at a ticket. */
const MAX_OUTCOMES = 3;
const MAX_UNFIXED_WORKFLOWS = 10;

export const RED: BuildState = { status: 'red', text: 'The build is red again.' };
const UNKNOWN: BuildState = { status: 'unfixed', text: 'Crowsnest no longer follows this, and has not seen it pass.' };

/** Extends a rule, so that a ticket's state also holds what trackers need to know of its past. */
export function recordingOutcomes(rule: Rule<TicketEvent>): Rule<TicketEvent> {
  return (before, event, channels) => {
    const { ticket, change } = event.data;
    const decision = rule(before, event, channels);
    const hasBroken = change.turn === 'broke' && !change.isQuiet;
    const brokeAt = isRed(ticket) ? (before.brokeAt ?? (hasBroken ? event.time : undefined)) : undefined;
    const episode = ticket.episode?.number ?? 0;
    const others = before.outcomes?.filter((outcome) => outcome.episode !== episode) ?? [];
    const hasEnded = !isRed(ticket) && (change.turn === 'fixed' || isRed(before.open?.ticket));
    const outcomes = hasEnded
      ? [...others, { episode, team: ticket.team, ...getOutcome(ticket, change) }].slice(-MAX_OUTCOMES)
      : before.outcomes;
    const unfixedWorkflows = updateUnfixedWorkflows(before, event);
    return { ...decision, state: { ...decision.state, brokeAt, outcomes, unfixedWorkflows } };
  };
}

function updateUnfixedWorkflows(
  { unfixedWorkflows: earlier = [] }: NotificationState,
  { time: at, data: { ticket, change } }: TicketEvent,
): NotificationState['unfixedWorkflows'] {
  const { unfixed } = change;
  const episode = ticket.episode?.number ?? 0;
  const redNow = ticket.redWorkflows.map(getWorkflowLabel);
  const kept = earlier.filter((known) => known.episode !== episode || !redNow.includes(known.workflow));
  const added =
    unfixed?.workflows.map((workflow) => ({
      episode,
      at,
      workflow,
      text: describeUnfixed({ ...unfixed, workflows: [workflow] }),
    })) ?? [];
  const all = [...kept, ...added].slice(-MAX_UNFIXED_WORKFLOWS);
  return all.length > 0 ? all : undefined;
}

function getOutcome({ mergedInto }: Ticket, change: HistoryEntry): BuildState {
  const unfixed = (text: string): BuildState => ({ status: 'unfixed', text });
  if (mergedInto) return unfixed('The ticket was merged into another after a rename.');
  if (change.reason === 'retired') return unfixed('The repository was archived or deleted.');
  if (isFixedByPass(change))
    return { status: 'fixed', text: `${change.pass?.workflowName ?? 'Its workflow'} passes again.` };
  return unfixed(
    change.unfixed ? describeUnfixed(change.unfixed) : 'It no longer counts as red, but no run has passed.',
  );
}

export function observeEpisode(item: StoredTrackerItem, state: NotificationState | undefined): Observation {
  const ticket = state?.open?.ticket;
  const isOver = ticket?.episode?.number !== item.subject.episode;
  if (!isOver && isRed(ticket)) return { build: RED, isOver };
  const outcome = state?.outcomes?.find(({ episode }) => episode === item.subject.episode);
  const { status, text } = outcome ?? getLastKnown(item);
  // The item is about every workflow that has been red since it was created, and not only about the last one to pass.
  const unfixed = state?.unfixedWorkflows?.findLast(
    ({ episode, at }) => episode === item.subject.episode && at >= item.createdAt,
  );
  if (outcome?.status === 'fixed' && unfixed)
    return { build: { status: 'unfixed', text: `${text} Earlier: ${unfixed.text}` }, isOver };
  // A tracker that has been out of reach must not be told "fixed" while the repository is red.
  if (status === 'fixed' && item.reported !== 'fixed' && isRed(ticket))
    return { build: { status: 'unfixed', text: 'A run passed, but the repository has broken again since.' }, isOver };
  return { build: { status, text }, isOver };
}

export function observeCause(item: StoredTrackerItem, cause: Cause | undefined): Observation {
  if (!cause) return { build: getLastKnown(item), isOver: true };
  if (cause.status === 'open') return { build: RED, isOver: false };
  const { repoCount, recoveredCount, otherCount, resolvedCount } = cause;
  const build: BuildState =
    repoCount > 0 && recoveredCount === repoCount
      ? { status: 'fixed', text: 'Every repository of the cause has passed.' }
      : {
          status: 'unfixed',
          text: `The cause is over. Passed: ${recoveredCount}. Red for another reason: ${otherCount}. Resolved without a passing run: ${resolvedCount}.`,
        };
  return { build, isOver: true };
}

function getLastKnown({ build }: StoredTrackerItem): BuildState {
  return build.status === 'red' ? UNKNOWN : build;
}
