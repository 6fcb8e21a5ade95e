import {
  describeFieldError,
  isSameName,
  upstreamCommentSchema,
  upstreamIssueSchema,
  upstreamLabelSchema,
  upstreamMilestoneSchema,
  upstreamPullSchema,
  validate,
  type UpstreamComment,
} from '@crowsnest/contracts';
import type { UpstreamList } from '@crowsnest/entities';
import { GithubUnavailableError } from '@crowsnest/github';
import { compact, sortBy, uniq } from 'es-toolkit';
import * as z from 'zod';
import { findMilestone } from '../../model/milestones.store';
import { findThread } from '../../model/threads.store';
import { copyComment, getParentNumber, readCommentState, type UpstreamCommentList } from '../copy/copy-comments';
import { copyLabels } from '../copy/copy-labels';
import { copyMilestone } from '../copy/copy-milestones';
import { copyIssue, copyPull } from '../copy/copy-threads';
import type { ItemWriter } from '../copy/copy-writer';
import { LIST_PATHS, undefinedIfMissing, type PolledList } from '../github/upstream-lists';
import type { SyncContext } from './sync-context';

const MAX_LEFT_OUT_ITEMS = 3;
const MAX_ADDRESS_LENGTH = 300;

/** What the readers of a list need to know about one of its items. */
export interface ListedItem {
  /** The number of a thread or a milestone, or else the id. */
  readonly key: number;
  readonly created_at?: string;
  readonly updated_at?: string;
}

/** Copies what GitHub answers for one repository. */
export class PageCopier {
  constructor(private readonly context: SyncContext) {}

  /** Copies one page of a list, and returns its items. */
  async copy(list: UpstreamList, body: unknown): Promise<ListedItem[]> {
    const { writer } = this.context;
    switch (list) {
      case 'labels': {
        const labels = this.parse(list, upstreamLabelSchema, body);
        await writer.edit((edit) => copyLabels(edit, labels));
        return labels.map(({ id }) => ({ key: id }));
      }
      case 'milestones':
        return this.copyNumbered(this.parse(list, upstreamMilestoneSchema, body), {
          prefetch: ({ unit, repo }, { number }) => findMilestone(unit, repo, number),
          write: copyMilestone,
        });
      case 'issues':
        return this.copyNumbered(this.parse(list, upstreamIssueSchema, body), {
          prefetch: ({ unit, repo }, { number }) => findThread(unit, repo, number),
          write: (edit, issue) => copyIssue(edit, issue, 'api'),
        });
      case 'pulls':
        return this.copyNumbered(this.parse(list, upstreamPullSchema, body), {
          prefetch: ({ unit, repo }, { number }) => findThread(unit, repo, number),
          write: (edit, pull) => copyPull(edit, pull, 'api'),
        });
      case 'comments':
      case 'lineComments':
        return this.copyComments(list, this.parse(list, upstreamCommentSchema, body));
    }
  }

  /** Reads one item by its own address, and copies it. Returns false if it is no longer in this repository. */
  async copyOne(list: PolledList, key: number): Promise<boolean> {
    const { github, upstreamName } = this.context;
    const response = await undefinedIfMissing(github.get(`/repos/${upstreamName}/${LIST_PATHS[list]}/${key}`));
    if (!response || isElsewhere(response.body, upstreamName)) return false;
    await this.copy(list, [response.body]);
    return true;
  }

  private async copyNumbered<Item extends { number: number; created_at: string; updated_at: string }>(
    items: readonly Item[],
    itemWriter: ItemWriter<Item>,
  ): Promise<ListedItem[]> {
    await this.context.writer.writeAll(items, itemWriter);
    return items.map(({ number, created_at, updated_at }) => ({ key: number, created_at, updated_at }));
  }

  private async copyComments(list: UpstreamCommentList, comments: readonly UpstreamComment[]): Promise<ListedItem[]> {
    const { table, scope, writer } = this.context;
    const reader = table.reader();
    const numbers = uniq(compact(comments.map(getParentNumber)));
    const threads = await Promise.all(numbers.map((number) => findThread(reader, { scope }, number)));
    // A comment's thread is missing if it was opened after the list of threads was read.
    for (const [index, number] of numbers.entries())
      if (!threads[index]) await this.copyOne(list === 'comments' ? 'issues' : 'pulls', number);

    // Each comment rewrites its thread, so a transaction holds more of them if they share threads.
    await writer.writeAll(sortBy([...comments], [getParentNumber]), {
      prefetch: (edit, comment) => readCommentState(edit, list, comment, 'api'),
      write: (edit, comment) => copyComment(edit, list, comment, 'api'),
    });
    return comments.map(({ id, created_at, updated_at }) => ({ key: id, created_at, updated_at }));
  }

  /** One item that cannot be stored, such as issue number 1,000,000, must not stop the others. */
  private parse<Item>(list: UpstreamList, schema: z.ZodType<Item>, body: unknown): Item[] {
    const { state, logger, upstreamName } = this.context;
    return toArray(body).flatMap((item) => {
      const checked = validate(schema, item);
      const address = addressSchema.safeParse(item).data?.url.slice(0, MAX_ADDRESS_LENGTH) ?? `one of the ${list}`;
      if (!checked.errors) {
        delete state.leftOut[address];
        return [checked.value];
      }
      const cause = checked.errors.map(describeFieldError).join('; ');
      logger.warn({ repo: upstreamName, list, cause }, 'Cannot mirror an item');
      if (Object.keys(state.leftOut).length < MAX_LEFT_OUT_ITEMS) state.leftOut[address] = cause;
      return [];
    });
  }
}

export function toArray(body: unknown): unknown[] {
  if (Array.isArray(body)) return body;
  throw new GithubUnavailableError("GitHub's answer is not a list");
}

const addressSchema = z.object({ url: z.string() });

/** GitHub redirects from a transferred issue to the issue in its new repository. */
function isElsewhere(body: unknown, upstreamName: string): boolean {
  const [, repo] =
    /\/repos\/([^/]+\/[^/]+)\/(?:issues|pulls)\//.exec(addressSchema.safeParse(body).data?.url ?? '') ?? [];
  return repo !== undefined && !isSameName(repo, upstreamName);
}
