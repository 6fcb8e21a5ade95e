import {
  CAUSE_LIMITS,
  CursorCodec,
  LIMITS,
  TICKET_STATUSES,
  ticketStatusSchema,
  unknownCauseError,
  type Cause,
  type CauseDetails,
  type CausePatch,
  type CauseQuery,
  type CauseRepo,
  type CountedPage,
  type PageQuery,
} from '@crowsnest/contracts';
import { sortKeySchema, type StoredDocument } from '@crowsnest/dynamo';
import type { StoredCause } from '@crowsnest/entities';
import { Clock, findAssignee, type Identity } from '@crowsnest/platform';
import { retryOnConflict, VERSION_CONFLICT } from '@crowsnest/utils';
import { Injectable } from '@nestjs/common';
import { dropWhile } from 'es-toolkit/array';
import { sum } from 'es-toolkit/math';
import { omitBy } from 'es-toolkit/object';
import { isDeepStrictEqual } from 'node:util';
import * as z from 'zod';
import { presentCause, presentMember } from '../domain/causes/present-cause';
import { presentDiagnosis } from '../domain/present-diagnosis';
import { CausesStore, getCausePosition } from '../storage/causes.store';
import { DiagnosesStore } from '../storage/diagnoses.store';

const causeCursors = new CursorCodec('causes', z.tuple([ticketStatusSchema, sortKeySchema]));
const repoCursors = new CursorCodec('cause repositories', sortKeySchema);

@Injectable()
export class CausesService {
  constructor(
    private readonly clock: Clock,
    private readonly store: CausesStore,
    private readonly diagnoses: DiagnosesStore,
  ) {}

  async list({ status, limit, cursor }: CauseQuery): Promise<CountedPage<Cause>> {
    const statuses = status ? [status] : TICKET_STATUSES;
    const [firstStatus = statuses[0], after] = causeCursors.decode(cursor, ([from]) => statuses.includes(from)) ?? [];
    const found: StoredCause[] = [];
    for (const next of dropWhile(statuses, (other) => other !== firstStatus)) {
      if (found.length <= limit)
        found.push(...(await this.store.list(next, limit + 1, next === firstStatus ? after : undefined)));
    }
    const { items, nextCursor } = causeCursors.page(found, limit, (cause) => [cause.status, getCausePosition(cause)]);
    const total = sum(await Promise.all(statuses.map((counted) => this.store.count(counted))));
    return { items: items.map(presentCause), nextCursor, total };
  }

  async get(id: string): Promise<StoredDocument<StoredCause>> {
    const stored = z.guid().safeParse(id).success ? await this.store.find(id.toLowerCase()) : undefined;
    if (stored) return stored;
    throw unknownCauseError((await this.store.list('open', LIMITS.pageItems)).map(presentCause));
  }

  async getDetails(id: string): Promise<CauseDetails> {
    return this.withDetails((await this.get(id)).value);
  }

  async update(id: string, patch: CausePatch, identity: Identity): Promise<CauseDetails> {
    const assignee = patch.assignee && (findAssignee(patch.assignee, identity)?.login ?? null);
    const fields = omitBy(
      { title: patch.title, note: patch.note === '' ? null : patch.note, assignee },
      (value) => value === undefined,
    );
    return this.withDetails(await this.change(id, () => fields, identity.caller?.login));
  }

  async unassignUsers(logins: ReadonlySet<string>): Promise<void> {
    if (logins.size === 0) return;
    const isTheirs = ({ assignee }: StoredCause): boolean => logins.has(assignee ?? '');
    for (const { id } of (await this.store.list('open', Infinity)).filter(isTheirs))
      await this.change(id, (cause) => (isTheirs(cause) ? { assignee: null } : {}));
  }

  async listRepos(id: string, { limit, cursor }: PageQuery): Promise<CountedPage<CauseRepo>> {
    const { value: cause } = await this.get(id);
    const found = await this.store.listMembers(cause.id, limit + 1, repoCursors.decode(cursor));
    const { items, nextCursor } = repoCursors.page(found, limit, ({ key }) => key.SK);
    return { items: items.map(({ value }) => presentMember(value)), nextCursor, total: presentCause(cause).repoCount };
  }

  private change(
    id: string,
    getFields: (before: StoredCause) => Partial<StoredCause>,
    actor?: string,
  ): Promise<StoredCause> {
    return retryOnConflict(async () => {
      const before = await this.get(id);
      const changed = { ...before.value, ...getFields(before.value) };
      if (isDeepStrictEqual(changed, before.value)) return before.value;
      const after = { ...changed, updatedAt: this.clock.now().toISOString() };
      const assignedBy = after.assignee && after.assignee !== before.value.assignee ? actor : undefined;
      return (await this.store.save(before, after, [], [], assignedBy)) ? after : VERSION_CONFLICT;
    });
  }

  private async withDetails(cause: StoredCause): Promise<CauseDetails> {
    const { diagnosisId } = cause.firstMember;
    const [members, stored] = await Promise.all([
      this.store.listMembers(cause.id, CAUSE_LIMITS.reposShown),
      diagnosisId ? this.diagnoses.find(diagnosisId) : undefined,
    ]);
    const jobs = diagnosisId && stored ? presentDiagnosis(diagnosisId, stored).jobs : [];
    const { excerpt = [], keyLine = null } = jobs.find(({ signature }) => signature === cause.signature) ?? {};
    return { ...presentCause(cause), excerpt, keyLine, repos: members.map(({ value }) => presentMember(value)) };
  }
}
