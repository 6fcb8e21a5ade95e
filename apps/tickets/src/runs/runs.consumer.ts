import { toBatchResult, parseEvents, type BusRecord, type EventResult, type BatchResult } from '@crowsnest/bus';
import {
  REPO_RETIRED,
  RUN_FINISHED,
  runEventSchema,
  TOPICS,
  WORKFLOWS_LISTED,
  type Run,
  type RunEvent,
} from '@crowsnest/contracts';
import { ServiceContext } from '@crowsnest/platform';
import { Controller } from '@nestjs/common';
import { EventPattern } from '@nestjs/microservices';
import { confirmRepo, retireRepo, takeWorkflowList } from '../repos/host-news';
import { RepoEditor } from '../repos/repo-editor';
import { Timers } from '../timers/timers';
import { RunsService } from './runs.service';

@Controller()
export class RunsConsumer {
  constructor(
    private readonly context: ServiceContext,
    private readonly runs: RunsService,
    private readonly editor: RepoEditor,
    private readonly timers: Timers,
  ) {}

  @EventPattern(TOPICS.workflowRuns)
  async consume(records: BusRecord[]): Promise<BatchResult> {
    const { events, rejections } = parseEvents(records, runEventSchema);
    if (events[0]) this.timers.noteConsuming(events[0].time);
    const runs: Run[] = [];
    const outcomes: EventResult[] = [];
    for (const event of events) {
      if (event.type === RUN_FINISHED) {
        runs.push(event.data);
        continue;
      }
      outcomes.push(...(await this.runs.apply(runs.splice(0), this.context.now())), 'applied');
      await this.takeNews(event);
    }
    outcomes.push(...(await this.runs.apply(runs, this.context.now())));
    return toBatchResult(outcomes, rejections);
  }

  private async takeNews({ type, data }: Exclude<RunEvent, { type: typeof RUN_FINISHED }>): Promise<void> {
    if (type === WORKFLOWS_LISTED) return this.editor.editNamed(data, (work) => takeWorkflowList(work, data));
    if (type === REPO_RETIRED) return this.editor.editNamed(data, (work) => retireRepo(work, data));
    await this.editor.rename(data);
    await this.editor.editNamed(data, (work) => confirmRepo(work, data));
  }
}
