import type { Run } from '@crowsnest/contracts';
import { Clock } from '@crowsnest/platform';
import { Injectable } from '@nestjs/common';
import { createTask } from '../domain/fetch-task';
import { CiHosts } from '../hosts/ci-hosts';
import { PolicyService } from '../policy/policy.service';
import { TasksStore } from '../storage/tasks.store';
import { FetchJob } from './fetch.job';

/** Only queues the work, so that a slow host never holds up the topic. */
@Injectable()
export class RunsService {
  constructor(
    private readonly clock: Clock,
    private readonly hosts: CiHosts,
    private readonly policy: PolicyService,
    private readonly tasks: TasksStore,
    private readonly fetchJob: FetchJob,
  ) {}

  /** Returns the number of runs that have something to fetch. */
  async queueTasks(runs: readonly Run[]): Promise<number> {
    if (runs.length === 0) return 0;
    const getSettings = await this.policy.load();
    const now = this.clock.now().toISOString();
    const tasks = runs.flatMap((run) => createTask(run, this.hosts.sources, getSettings(run.repo), now) ?? []);
    await this.tasks.add(tasks);
    if (tasks.length > 0) this.fetchJob.wake();
    return tasks.length;
  }
}
