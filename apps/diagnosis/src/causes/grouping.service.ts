import { randomUUID } from 'node:crypto';
import { getSignatureTitle, parseSignature, type Ticket } from '@crowsnest/contracts';
import type { StoredCause } from '@crowsnest/entities';
import { Clock, Metrics, SETTINGS } from '@crowsnest/platform';
import type { Settings } from '@crowsnest/settings';
import { retryOnConflict, VERSION_CONFLICT } from '@crowsnest/utils';
import { Inject, Injectable } from '@nestjs/common';
import { chunk, sortBy } from 'es-toolkit/array';
import pMap from 'p-map';
import { groupFailures, MAX_REPORTS, type MemberReport } from '../domain/causes/group-failures';
import { isEarlier, toFirstMember, toMember, type MemberChange } from '../domain/causes/membership';
import { CausesStore } from '../storage/causes.store';
import { LogRulesStore } from '../storage/log-rules.store';
import { SignaturesStore } from '../storage/signatures.store';

const CONCURRENT_SIGNATURES = 8;

/** Builds the causes from what the tickets say about their signatures. Several replicas may do so at once. */
@Injectable()
export class GroupingService {
  private readonly opened: ReturnType<Metrics['counter']>;

  constructor(
    @Inject(SETTINGS) private readonly settings: Settings,
    private readonly clock: Clock,
    private readonly signatures: SignaturesStore,
    private readonly causes: CausesStore,
    private readonly rules: LogRulesStore,
    metrics: Metrics,
  ) {
    this.opened = metrics.counter('crowsnest_causes_total', 'Causes that were found', ['kind']);
  }

  async handle(tickets: readonly Ticket[]): Promise<void> {
    const bySignature = new Map<string, Map<string, MemberReport>>();
    for (const ticket of sortBy(tickets, ['version'])) {
      for (const found of ticket.signatures ?? []) {
        const reports = bySignature.get(found.signature) ?? new Map<string, MemberReport>();
        bySignature.set(
          found.signature,
          reports.set(ticket.id, { ticketVersion: ticket.version, member: toMember(ticket, found) }),
        );
      }
    }
    await pMap(bySignature, ([signature, reports]) => this.applyAll(signature, [...reports.values()]), {
      concurrency: CONCURRENT_SIGNATURES,
    });
  }

  private async applyAll(signature: string, all: readonly MemberReport[]): Promise<void> {
    const title = await this.getTitle(signature);
    // The red ones go first, so that the cause does not seem to be over halfway through the batch.
    for (const reports of chunk(sortBy(all, [({ member }) => Number(member.status !== 'red')]), MAX_REPORTS)) {
      let isSettled = await this.apply(signature, title, reports);
      while (!isSettled) isSettled = await this.apply(signature, title, []);
    }
  }

  /** Returns false if there is more to do than one transaction can hold. */
  private apply(signature: string, originalTitle: string, reports: readonly MemberReport[]): Promise<boolean> {
    return retryOnConflict(async () => {
      const stored = await this.signatures.load(
        signature,
        reports.map(({ member }) => member.ticketId),
      );
      const { causes } = stored;
      const waiting = stored.state?.value.waiting ?? [];
      const records = new Map([...stored.records].map(([id, { value }]) => [id, value]));
      const grouping = groupFailures(
        { signature, waiting, causes: causes.map(({ value }) => value), records },
        reports,
        {
          settings: this.settings.causes,
          newCause: { id: randomUUID(), originalTitle },
          now: this.clock.now().toISOString(),
        },
      );
      const { cause, changes, isSettled } = grouping;
      if (grouping.records.size === 0) return isSettled;

      const writes = this.signatures.buildWrites(stored, grouping);
      const before = causes.find(({ value }) => value.id === cause?.id);
      const isSaved = cause
        ? await this.causes.save(before, await this.replaceFirstMember(cause, changes), changes, writes)
        : await this.signatures.commit(writes);
      if (isSaved && cause && !before) this.opened.inc({ kind: parseSignature(signature).kind });
      return isSaved ? isSettled : VERSION_CONFLICT;
    });
  }

  /** A repository that is taken out of a cause must not remain its example. */
  private async replaceFirstMember(cause: StoredCause, changes: readonly MemberChange[]): Promise<StoredCause> {
    const removedIds = changes.filter(({ after }) => after.status === 'removed').map(({ after }) => after.ticketId);
    if (!removedIds.includes(cause.firstMember.ticketId)) return cause;
    const members = [
      ...(await this.causes.listMembers(cause.id)).map(({ value }) => value),
      ...changes.map(({ after }) => after),
    ];
    const [first] = members
      .filter(({ ticketId }) => !removedIds.includes(ticketId))
      .sort((a, b) => (isEarlier(a, b, cause.windowStart) ? -1 : 1));
    return first ? { ...cause, firstMember: toFirstMember(first) } : cause;
  }

  private async getTitle(signature: string): Promise<string> {
    const { subject } = parseSignature(signature);
    return (
      getSignatureTitle(signature) ??
      (await this.rules.list()).find(({ id }) => id.toLowerCase() === subject)?.title ??
      'A log rule that has been deleted'
    );
  }
}
