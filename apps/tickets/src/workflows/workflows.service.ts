import { createHash } from 'node:crypto';
import { CursorCodec, toFingerprint, type Page, type Workflow, type WorkflowQuery } from '@crowsnest/contracts';
import { sortKeySchema } from '@crowsnest/dynamo';
import { ticketKeys, type WorkflowState } from '@crowsnest/entities';
import { Injectable } from '@nestjs/common';
import { z } from 'zod';
import { toState, type Repo } from '../domain/repo/repo';
import { presentWorkflow } from '../domain/ticket/red-workflows';
import { getActiveWorkflows } from '../domain/workflows/retired';
import { ReposStore } from '../storage/repos.store';
import { RulesStore } from '../storage/rules.store';

type Position = [repo: string, workflow: string];

const cursors = new CursorCodec<Position>('workflows', z.tuple([sortKeySchema, z.string()]));

@Injectable()
export class WorkflowsService {
  constructor(
    private readonly repos: ReposStore,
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
function getWorkflowSortKey({ source, workflowId, workflowName = '' }: WorkflowState): string {
  const digest = createHash('sha1')
    .update(JSON.stringify([source, workflowId, workflowName]))
    .digest('base64url');
  return `${workflowName.toLowerCase().slice(0, 40)} ${digest}`;
}
