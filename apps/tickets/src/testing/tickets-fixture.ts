import type { HistoryEntry, Run, Ticket, Workflow } from '@crowsnest/contracts';
import { buildRun, ServiceFixture, TestClock, type Api, type ApiResponse, type Cleanup } from '@crowsnest/testing';
import { ticketsService } from '../app.module';
import { RunsService } from '../runs/runs.service';
import { TimersJob } from '../timers/timers.job';

/** The tickets service on fresh engines, with a clock that only the test moves. */
export class TicketsFixture {
  private constructor(readonly service: ServiceFixture) {}

  static async start(cleanup: Cleanup): Promise<TicketsFixture> {
    const service = await ServiceFixture.start(cleanup, ticketsService, { clock: TestClock.frozen() });
    await service.get(TimersJob).stop();
    return new TicketsFixture(service);
  }

  /** A client with the admin's token. */
  get api(): Api {
    return this.service.api;
  }

  get clock(): TestClock {
    return this.service.clock;
  }

  minutesAgo(minutes: number): string {
    return this.clock.ago({ minutes });
  }

  /** Applies the runs as one batch that was accepted just now. A run is a failure unless it says otherwise. */
  async recordRuns(runs: readonly Partial<Run>[]): Promise<void> {
    const acceptedAt = this.clock.now().toISOString();
    await this.service.get(RunsService).apply(
      runs.map((run) => buildRun({ acceptedAt, ...run })),
      this.clock.now(),
    );
  }

  /** Applies the runs one at a time, and returns the repository's ticket. */
  async recordInTurn(repo: string, ...runs: Partial<Run>[]): Promise<Ticket | undefined> {
    for (const run of runs) await this.recordRuns([{ repo, ...run }]);
    return this.findTicket(repo);
  }

  /** Fires the timers that are due. It takes several ticks, because the job waits for late runs after a pause. */
  async fireTimers(): Promise<void> {
    for (let tick = 0; tick < 3; tick++) {
      await this.service.runJob(TimersJob);
      this.clock.advance({ seconds: 90 });
    }
  }

  async findTicket(repo: string): Promise<Ticket | undefined> {
    return (await this.api.tickets(`repo=${encodeURIComponent(repo)}`))[0];
  }

  patchTicket(id: string, patch: unknown, headers?: Record<string, string>): Promise<ApiResponse<Ticket>> {
    return this.api.send('PATCH', `/api/v1/tickets/${id}`, patch, headers);
  }

  putPolicy(scope: string, fields: unknown): Promise<ApiResponse> {
    return this.api.send('PUT', `/api/v1/policy?repo=${scope}`, fields);
  }

  /** Returns the ticket's history, oldest first. */
  async getHistory({ id }: Pick<Ticket, 'id'>): Promise<HistoryEntry[]> {
    return (await this.api.all<HistoryEntry>(`/api/v1/tickets/${id}/history`)).reverse();
  }

  listWorkflows(repo: string): Promise<Workflow[]> {
    return this.api.all(`/api/v1/workflows?repo=${repo}`);
  }
}
