import { parseEvents, type BatchResult, type BusRecord } from '@crowsnest/bus';
import { RUN_FINISHED, runEventSchema, TOPICS } from '@crowsnest/contracts';
import { Controller } from '@nestjs/common';
import { EventPattern } from '@nestjs/microservices';
import { CiHosts } from '../hosts/ci-hosts';
import { RunsService } from './runs.service';

/** What a run's JSON holds if a failed job explains itself: GitLab's failure reason, or a step named after an action. */
const JOB_FAILURE_SUBSTRINGS = ['"reason"', 'Run ', '"Build '];

@Controller()
export class RunsConsumer {
  /** A run that needs any work has one of these in its JSON. Parsing every other run would slow reporting down. */
  private readonly wantedSubstrings: readonly string[];

  constructor(
    private readonly runs: RunsService,
    hosts: CiHosts,
  ) {
    this.wantedSubstrings = [...hosts.sources.map((source) => `"${source}"`), ...JOB_FAILURE_SUBSTRINGS];
  }

  @EventPattern(TOPICS.workflowRuns)
  async consume(records: BusRecord[]): Promise<BatchResult> {
    const candidates = records.filter(({ value }) => this.wantedSubstrings.some((text) => value?.includes(text)));
    // The tickets service reads the same records, and makes the dead letters for those that are broken.
    const { events } = parseEvents(candidates, runEventSchema);
    const queued = await this.runs.queueTasks(
      events.flatMap((event) => (event.type === RUN_FINISHED ? event.data : [])),
    );
    return { applied: queued, rejections: [] };
  }
}
