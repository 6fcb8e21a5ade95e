import { createHash } from 'node:crypto';
import { CursorCodec, fingerprintOf, type Page, type Workflow, type WorkflowQuery } from '@crowsnest/contracts';
import { sortKeySchema } from '@crowsnest/dynamo';
import { ticketKeys } from '@crowsnest/entities';
import { Injectable } from '@nestjs/common';
import { z } from 'zod';
import { RulesStore } from '../policy/rules.store';
import type { Repo } from '../repos/repo';
import { ReposStore } from '../repos/repos.store';
import { presentWorkflow } from './health';
import { liveWorkflowsOf } from './retired';
import type { WorkflowState } from './workflow-state';

type Position = [repo: string, workflow: string];

const cursors = new CursorCodec<Position>('workflows', z.tuple([sortKeySchema, z.string()]));

@Injectable()
export class WorkflowsService {
  constructor(
    private readonly repos: ReposStore,
    private readonly rules: RulesStore,
  ) {}

  /** By repository, then by workflow name. */
  async list({ repo: name, limit, cursor }: WorkflowQuery): Promise<Page<Workflow>> {
    const [fromRepo, afterWorkflow = ''] = cursors.decode(cursor) ?? [];
    const repos = name ? await this.named(name, fromRepo) : this.repos.byName(fromRepo);

    const rules = await this.rules.current();
    const found: { position: Position; workflow: Workflow }[] = [];
    for await (const repo of repos) {
      const rows = liveWorkflowsOf(repo)
        .map((state) => ({
          position: [orderOf(repo), workflowOrder(state)] as Position,
          workflow: presentWorkflow(repo, rules.policyOf(repo.name), state),
        }))
        .filter(({ position }) => position[0] !== fromRepo || position[1] > afterWorkflow)
        .sort((a, b) => (a.position[1] < b.position[1] ? -1 : 1));
      if (found.push(...rows) > limit) break;
    }
    const { items, nextCursor } = cursors.page(found, limit, ({ position }) => position);
    return { items: items.map(({ workflow }) => workflow), nextCursor };
  }

  private async named(name: string, from = ''): Promise<Repo[]> {
    return (await this.repos.named(name))
      .filter((repo) => orderOf(repo) >= from)
      .sort((a, b) => (a.id < b.id ? -1 : 1));
  }
}

function orderOf({ id, name }: Repo): string {
  return ticketKeys.repoListing(id, fingerprintOf(name)).GSI1SK;
}

/** Short enough for a cursor, however long the names are. */
function workflowOrder({ source, workflowId, workflowName = '' }: WorkflowState): string {
  const digest = createHash('sha1')
    .update(JSON.stringify([source, workflowId, workflowName]))
    .digest('base64url');
  return `${workflowName.toLowerCase().slice(0, 40)} ${digest}`;
}
