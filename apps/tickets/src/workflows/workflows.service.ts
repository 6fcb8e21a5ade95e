import {
  ApiError,
  CursorCodec,
  toFingerprint,
  type Caller,
  type Page,
  type Workflow,
  type WorkflowQuery,
} from '@crowsnest/contracts';
import { sortKeySchema } from '@crowsnest/dynamo';
import { ticketKeys, type WorkflowState } from '@crowsnest/entities';
import { Injectable } from '@nestjs/common';
import * as z from 'zod';
import { toState, type Repo } from '../domain/repo/repo';
import { presentWorkflow } from '../domain/ticket/red-workflows';
import { getWorkflowKey } from '../domain/workflows/matching';
import { getActiveWorkflows } from '../domain/workflows/retired';
import { ReposService } from '../repos/repos.service';
import { ReposStore } from '../storage/repos.store';
import { RulesStore } from '../storage/rules.store';

type Position = [repo: string, workflow: string];

const cursors = new CursorCodec<Position>('workflows', z.tuple([sortKeySchema, z.string()]));

@Injectable()
export class WorkflowsService {
  constructor(
    private readonly repos: ReposStore,
    private readonly reposService: ReposService,
    private readonly rules: RulesStore,
  ) {}

  /** Sorted by repository, then by workflow name. */
  async list({ repo: name, limit, cursor }: WorkflowQuery): Promise<Page<Workflow>> {
    const [fromRepo, afterWorkflow = ''] = cursors.decode(cursor) ?? [];
    const repos = name ? await this.findByName(name, fromRepo) : this.repos.scanByName(fromRepo);

    const rules = await this.rules.getCurrent();
    const found: { position: Position; workflow: Workflow }[] = [];
    for await (const repo of repos) {
      const rows = getActiveWorkflows(repo.ci)
        .map((workflow) => ({
          position: [getRepoSortKey(repo), getWorkflowSortKey(workflow)] as Position,
          workflow: presentWorkflow(toState(repo, rules), workflow),
        }))
        .filter(({ position }) => position[0] !== fromRepo || position[1] > afterWorkflow)
        .sort((a, b) => (a.position[1] < b.position[1] ? -1 : 1));
      if (found.push(...rows) > limit) break;
    }
    const { items, nextCursor } = cursors.page(found, limit, ({ position }) => position);
    return { items: items.map(({ workflow }) => workflow), nextCursor };
  }

  async remove(name: string, key: string, { login }: Caller): Promise<void> {
    const repos = await this.repos.findByName(name);
    const repo = repos.find(({ ci }) => ci.workflows.some((workflow) => getWorkflowKey(workflow) === key)) ?? repos[0];
    if (!repo) throw new ApiError('not-found', 'There is no repository with this name.');
    await this.reposService.execute(repo.id, (now) => ({
      type: 'removeWorkflow',
      key,
      cause: { at: now, actor: login, via: 'api' },
    }));
  }

  private async findByName(name: string, from = ''): Promise<Repo[]> {
    return (await this.repos.findByName(name))
      .filter((repo) => getRepoSortKey(repo) >= from)
      .sort((a, b) => (a.id < b.id ? -1 : 1));
  }
}

function getRepoSortKey({ id, identity }: Repo): string {
  return ticketKeys.repoListing(id, toFingerprint(identity.name)).GSI1SK;
}

/** The key is short enough for a cursor, however long the names are. */
function getWorkflowSortKey(workflow: WorkflowState): string {
  return `${(workflow.workflowName ?? '').toLowerCase().slice(0, 40)} ${getWorkflowKey(workflow)}`;
}
