/** The building blocks of the rules. */
import { isRed } from '@crowsnest/contracts';
import type { DomainEvent } from './events';
import { getDerivedFields } from './red-workflows';
import type { State } from './state';
import type { TicketChange } from './ticket-changes';

export interface Decision {
  readonly state: State;
  readonly events: readonly DomainEvent[];
}

export type Step = (state: State) => Decision;

export function withoutEvents(state: State): Decision {
  return { state, events: [] };
}

/** Runs each step on the state that the one before it returned, and collects the events. */
export function chain(first: Decision, ...steps: Step[]): Decision {
  return steps.reduce(({ state, events }, step) => {
    const next = step(state);
    return { state: next.state, events: [...events, ...next.events] };
  }, first);
}

/** Applies a change to the ticket, and brings the ticket's red workflows and team up to date with the state. */
export function changeTicket(state: State, change: TicketChange, recoveredAt?: string): Decision {
  const { before } = change;
  const ticket = { ...change.ticket, ...getDerivedFields(state, change.ticket.status) };
  const turn = isRed(ticket) ? 'broke' : 'fixed';
  const entry = isRed(before) === isRed(ticket) ? change.entry : ({ ...change.entry, turn } as const);
  return { state: { ...state, ticket }, events: [{ type: 'ticketChanged', before, ticket, entry, recoveredAt }] };
}
