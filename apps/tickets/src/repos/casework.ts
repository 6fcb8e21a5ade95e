import { isDeepStrictEqual } from 'node:util';
import { isRed, type Run, type Ticket } from '@crowsnest/contracts';
import { earliest, addMilliseconds, latest, secondsBetween } from '@crowsnest/utils';
import { expectedRunsOf } from '../policy/expectations';
import type { RepoPolicy, Rules } from '../policy/rules';
import { addTallies, recoveryOf, splitTallies, tallyOn, type Tallies, type Tally } from '../stats/tally';
import {
  detailsOf,
  refreshTicket,
  reopenTicket,
  resolveTicket,
  type Cause,
  type TicketChange,
} from '../tickets/ticket';
import { greenSinceOf, healthOf, type Health } from '../workflows/health';
import { timeOf } from '../workflows/ranking';
import type { Draft } from './draft';
import type { Repo } from './repo';

/** The work on one repository in one draft. It keeps the ticket, the figures and the timer in line with the workflows. */
export class Casework {
  readonly policy: RepoPolicy;
  private readonly tallies: Tallies = {};

  constructor(
    private readonly draft: Draft,
    private readonly id: string,
    rules: Rules,
    readonly now: string,
  ) {
    this.policy = rules.policyOf(this.repo.name);
  }

  get repo(): Repo {
    return this.draft.repo(this.id);
  }

  get ticket(): Ticket | undefined {
    return this.draft.ticket(this.id);
  }

  changeRepo(fields: Partial<Repo>): void {
    this.draft.changeRepo(this.id, fields);
  }

  count(at: string, gain: Partial<Tally>): void {
    addTallies(this.tallies, tallyOn(at, this.now, gain));
  }

  /** Takes a change that was just made, and completes it. `recoveredAt` counts it as a recovery, if it ends the red. */
  record(change: TicketChange, recoveredAt?: string): void {
    const { before, ticket, entry } = change;
    const { brokenSince } = this.repo;
    Object.assign(ticket, healthOf(this.repo, this.policy, ticket.status));
    if (isRed(before) !== isRed(ticket)) entry.turn = isRed(ticket) ? 'broke' : 'fixed';
    if (ticket.episode && ticket.episode.number !== before?.episode?.number)
      this.count(ticket.episode.openedAt, { episodes: 1 });
    if (entry.turn === 'fixed' && recoveredAt && brokenSince)
      this.count(recoveredAt, recoveryOf(secondsBetween(brokenSince, recoveredAt)));
    // Also when it is the same, so that the repository's version guards whatever was decided from the ticket.
    this.changeRepo({ brokenSince: isRed(ticket) ? earliest([brokenSince, ticket.redSince]) : undefined });
    this.draft.ticketChanges.push(change);
  }

  /** Call it first. */
  link(discussion: Ticket['discussion']): void {
    const { ticket } = this;
    if (!ticket || isDeepStrictEqual(ticket.discussion, discussion)) return;
    this.draft.linkedTickets.set(this.id, { ...ticket, discussion });
    this.changeRepo({});
  }

  /** Draws the consequences of the workflows and the policy as they now are. `pass` is the run that has just passed. */
  settle(cause: Cause, pass?: Run): void {
    const { ticket, repo, policy } = this;
    if (!ticket || ticket.mergedInto) return;
    // Whoever resolves a ticket forgets its red workflows, so this one had only been left out.
    if (ticket.status === 'done' && isRed(healthOf(repo, policy, 'open')))
      return this.record(reopenTicket(ticket, cause));
    const health = healthOf(repo, policy, ticket.status);
    const isGreen = ticket.status === 'open' && !isRed(health);
    const recoveredAt =
      isGreen && pass ? latest([greenSinceOf(repo, policy), isSilent(ticket) ? timeOf(pass) : undefined]) : undefined;
    const details = pass && detailsOf(pass);
    if (isGreen && policy.autoResolve && !repo.isHeldOpen) {
      this.record(
        resolveTicket(
          ticket,
          cause,
          { reason: 'passing', pass: details },
          recoveredAt ?? ticket.passingSince ?? cause.at,
        ),
        recoveredAt,
      );
    } else if (isGreen && isRed(ticket)) {
      this.record(refreshTicket(ticket, cause, { type: 'passing', pass: details }), recoveredAt);
    } else if (!shows(ticket, health)) {
      this.record(refreshTicket(ticket, cause, { type: 'updated' }));
    }
  }

  /** Call it last. */
  finish(): void {
    this.keepTimer();
    if (Object.keys(this.tallies).length === 0) return;
    this.draft.journalEntry = { team: this.policy.team, tallies: this.tallies };
    const { kept, sealed } = splitTallies(addTallies(addTallies({}, this.repo.tallies ?? {}), this.tallies));
    this.changeRepo({ tallies: kept });
    if (sealed) this.draft.tallyPages.push({ id: this.id, tallies: sealed });
  }

  /** A timer that would now be early is left to fire and set the next, so a run that comes in time writes none. */
  private keepTimer(): void {
    const { silences = [], timerAt } = this.repo;
    const awaited = expectedRunsOf(this.repo, this.policy).filter(
      ({ key }) => !silences.some((silence) => silence.key === key),
    );
    const wanted = earliest([this.ticket?.snoozedUntil, ...awaited.map((run) => run.dueAt)]);
    // Never in the past, where it could have the key of a timer that is just being deleted.
    const dueAt = wanted && latest([wanted, addMilliseconds(this.now, 1)]);
    if (!dueAt || (timerAt && timerAt <= dueAt)) return;
    this.changeRepo({ timerAt: dueAt });
    this.draft.timers.push({ id: this.id, dueAt });
  }
}

function isSilent({ redWorkflows }: Ticket): boolean {
  return redWorkflows.some((workflow) => workflow.isSilent);
}

function shows(ticket: Ticket, health: Health): boolean {
  const { team, redWorkflows, redWorkflowCount, redSince, passingSince } = ticket;
  return isDeepStrictEqual(health, { team, redWorkflows, redWorkflowCount, redSince, passingSince });
}
