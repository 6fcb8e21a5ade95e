import {
  ApiError,
  getMirrorOwner,
  isSameName,
  LIMITS,
  validationError,
  type AuditFields,
  type Caller,
  type DetachMirror,
  type NewMirror,
  type UpstreamRepo,
} from '@crowsnest/contracts';
import { MirrorItem, storedMirrorSchema, type StoredMirror } from '@crowsnest/entities';
import { GithubCredentialError, GithubRequestError, GithubUnavailableError } from '@crowsnest/github';
import { AuditLog, Clock } from '@crowsnest/platform';
import { UnavailableError, withTimeout } from '@crowsnest/utils';
import { Injectable } from '@nestjs/common';
import { union } from 'es-toolkit';
import { ContentTable } from '../store/content-table';
import type { Command } from '../store/write-queues';
import { findConflict, findNameConflict } from './copy/copy-repo';
import { UpstreamService } from './github/upstream.service';
import { endRepo, MirrorEndingService, type Ending } from './mirror-ending.service';
import { mirrorNotFound, MirrorQueriesService, type RepoProgress } from './mirror-queries.service';
import { findMirror, MirrorsStore, putMirror } from './mirrors.store';
import { MirrorSyncJob } from './sync/mirror-sync.job';

/** If GitHub takes longer, the mirror is added unchecked, and its status shows what comes of it. */
const LOOKUP_TIMEOUT_MS = 5_000;

@Injectable()
export class MirrorCommandsService {
  constructor(
    private readonly clock: Clock,
    private readonly audit: AuditLog,
    private readonly table: ContentTable,
    private readonly store: MirrorsStore,
    private readonly queries: MirrorQueriesService,
    private readonly upstream: UpstreamService,
    private readonly ending: MirrorEndingService,
    private readonly job: MirrorSyncJob,
  ) {}

  /** The gateway must have reserved the owner's name for this id. */
  async create(id: string, request: NewMirror, caller: Caller): Promise<StoredMirror> {
    const { target } = request;
    const owner = getMirrorOwner(request);
    const mirrors = await this.store.list();
    if (mirrors.some((known) => isSameName(known.target, target))) throw alreadyMirrored(target);
    if (mirrors.length >= LIMITS.mirrors) {
      const advice = "A mirror of owner/* covers all of that owner's repositories.";
      throw new ApiError('limit-reached', `There can be at most ${LIMITS.mirrors} mirrors. ${advice}`);
    }
    const conflict = await this.checkTarget(target, owner);
    if (conflict) throw conflict;

    const createdAt = this.clock.now().toISOString();
    const mirror = storedMirrorSchema.parse({ id, target, owner, createdAt, createdBy: caller.login });
    await this.commit(
      caller,
      { action: 'mirror.created', target, targetId: id, after: { target, owner } },
      async (unit) => {
        if (await unit.get(MirrorItem, mirror)) throw alreadyMirrored(target);
        putMirror(unit, mirror);
      },
    );
    this.job.wake();
    return mirror;
  }

  async requestSync(id: string): Promise<StoredMirror> {
    const mirror = await this.store.update(await this.queries.find(id), ({ syncRequests }) => ({
      syncRequests: syncRequests + 1,
      syncRequestedAt: this.clock.now().toISOString(),
    }));
    if (!mirror) throw mirrorNotFound();
    this.job.wake();
    return mirror;
  }

  async detach(id: string, { repo, force }: DetachMirror, caller: Caller): Promise<void> {
    const mirror = await this.queries.find(id);
    const all = await this.queries.getProgress(mirror);
    const named = repo === undefined ? undefined : findNamedRepo(all, repo);
    const isImported = named
      ? named.progress.syncedAt
      : mirror.isListed && all.every(({ progress }) => progress.syncedAt);
    if (!isImported && !force) {
      const advice = 'Wait for it, or give "force" in the API, or --force to crowsnest mirror detach.';
      throw new ApiError('import-incomplete', `The import of ${repo ?? mirror.target} is not complete. ${advice}`);
    }
    if (!named || !mirror.target.endsWith('/*')) return void (await this.end(mirror, 'detach', caller));

    const { record, progress } = named;
    await this.commit(
      caller,
      { action: 'mirror.detached', target: progress.upstream, targetId: mirror.id },
      async (unit) => {
        const current = await findMirror(unit, mirror);
        if (!current || current.ending) throw mirrorNotFound();
        putMirror(unit, { ...current, detachedIds: union(current.detachedIds, [record.upstreamId]) });
        await endRepo(unit, record, 'detach');
      },
    );
  }

  /** Returns the owner's name, unless a repository that was detached from the mirror needs it. */
  async remove(id: string, caller: Caller): Promise<string | undefined> {
    const { owner, ending, detachedIds } = await this.end(await this.queries.find(id), 'delete', caller);
    return ending === 'delete' && detachedIds.length === 0 ? owner : undefined;
  }

  /** A mirror that is already ending goes on in the way that it has started. */
  private async end(mirror: StoredMirror, wanted: Ending, caller: Caller): Promise<StoredMirror> {
    const { id: targetId, target, owner } = mirror;
    const action = wanted === 'delete' ? 'mirror.deleted' : 'mirror.detached';
    let marked = mirror;
    if (!mirror.ending) {
      await this.commit(caller, { action, target, targetId, before: { target, owner } }, async (unit) => {
        const current = await findMirror(unit, mirror);
        if (!current || current.ending) throw mirrorNotFound();
        putMirror(unit, (marked = { ...current, ending: wanted }));
      });
    }
    await this.ending.finish(marked, marked.ending ?? wanted);
    return marked;
  }

  private async checkTarget(target: string, owner: string): Promise<ApiError | undefined> {
    const reader = this.table.reader();
    const isOwnerPattern = target.endsWith('/*');
    const [upstream] = await this.lookUp(target);
    if (isOwnerPattern) return findNameConflict(reader, owner);
    return upstream ? findConflict(reader, owner, upstream) : findNameConflict(reader, owner, target.split('/')[1]);
  }

  /** Throws if GitHub refuses the target. Returns nothing if GitHub is unavailable. */
  private async lookUp(target: string): Promise<UpstreamRepo[]> {
    try {
      const listing = this.upstream.getLister(target).then(({ repos }) => repos.read());
      return await withTimeout(listing, LOOKUP_TIMEOUT_MS, 'GitHub');
    } catch (error) {
      if (error instanceof GithubRequestError || error instanceof GithubCredentialError)
        throw validationError([{ field: 'target', message: `${target} cannot be read. ${error.message}` }], 'invalid');
      if (error instanceof GithubUnavailableError || error instanceof UnavailableError) return [];
      throw error;
    }
  }

  private async commit(caller: Caller, entry: AuditFields, command: Command<void>): Promise<void> {
    await this.audit.record(caller, entry, (auditWrites) =>
      this.store.run(async (unit) => {
        await command(unit);
        unit.otherWrites.push(...auditWrites);
        return true;
      }),
    );
  }
}

function findNamedRepo(repos: readonly RepoProgress[], name: string): RepoProgress {
  const found = repos.find(({ progress }) => isSameName(progress.repo, name) || isSameName(progress.upstream, name));
  if (!found) throw new ApiError('not-found', `This mirror has no repository ${name}.`);
  return found;
}

function alreadyMirrored(target: string): ApiError {
  return new ApiError('already-mirrored', `${target} is already mirrored.`);
}
