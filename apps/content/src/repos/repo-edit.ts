import { CONTENT_LIMITS, ApiError, truncate, type ContentChange, type ContentFacts } from '@crowsnest/contracts';
import { Repository } from '@crowsnest/entities';
import { IDS_PER_BLOCK } from '../store/content-table';
import type { Work } from '../store/work';
import { fullNameOf } from './names';

export type RepoCount = 'stars' | 'forks' | 'open_issues' | 'closed_issues' | 'open_pulls' | 'closed_pulls';

/** Which repository an item is in. */
export interface Place {
  readonly scope: string;
  readonly repo_owner: string;
  readonly repo_name: string;
}

/** One command's changes to a repository. Writing its item is what guards all that it holds. */
export class RepoEdit {
  readonly now: string;

  constructor(
    readonly work: Work,
    public repo: Repository,
    readonly actor: string | null,
    private readonly traceparent?: string,
  ) {
    this.now = work.now > repo.changed_at ? work.now : repo.changed_at;
  }

  get place(): Place {
    return { scope: this.repo.scope, repo_owner: this.repo.owner, repo_name: this.repo.repo_name };
  }

  change(fields: Partial<Repository>): void {
    this.repo = { ...this.repo, ...fields, changed_at: this.now };
    this.work.put(Repository, this.repo);
  }

  count(what: RepoCount, more: number): void {
    this.change({ [what]: this.repo[what] + more });
  }

  /** Unique in the installation, and rising within the repository. */
  async nextId(): Promise<number> {
    const next = this.repo.last_id + 1;
    this.change({ last_id: next % IDS_PER_BLOCK === 0 ? await this.work.takeIdBlock() : next });
    return this.repo.last_id;
  }

  /** Call it last, so that the event has the counts after the change. Nothing is announced of a deleted repository. */
  announce(change: ContentChange, facts: Omit<ContentFacts, 'actor'> = {}): void {
    if (this.repo.deleted_at) return this.change({});
    this.change({ events: this.repo.events + 1 });
    const { repo, now: time, actor, traceparent } = this;
    this.work.announce({
      subject: repo.id,
      number: repo.events,
      time,
      change,
      facts: { actor, traceparent, repository: factsOf(repo), ...facts },
    });
  }

  refuseIfArchived(): void {
    if (this.repo.is_archived) throw new ApiError('forbidden', 'Repository was archived so is read-only.');
  }
}

export function excerptOf(text: string | undefined): string | null {
  return text === undefined ? null : truncate(text, CONTENT_LIMITS.excerptCharacters);
}

function factsOf(repo: Repository): ContentFacts['repository'] {
  return {
    id: repo.id,
    fullName: fullNameOf(repo),
    description: repo.description ?? null,
    language: repo.language ?? null,
    isPrivate: repo.is_private,
    isArchived: repo.is_archived,
    isFork: repo.parent !== undefined,
    stars: repo.stars,
    forks: repo.forks,
    openIssues: repo.open_issues,
    closedIssues: repo.closed_issues,
    openPulls: repo.open_pulls,
    createdAt: repo.created_at,
  };
}
