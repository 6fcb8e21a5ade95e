import { ROUTES, type Caller, type Gate, type GateQuery } from '@crowsnest/contracts';
import { Clock, Metrics } from '@crowsnest/platform';
import { Injectable } from '@nestjs/common';
import { decideGate } from '../domain/gate';
import { BackendApi } from '../proxy/backend-api';

/** The gate is here because it needs both the tickets service's verdicts and the ingest service's watches. */
@Injectable()
export class GateService {
  private readonly checks: ReturnType<Metrics['counter']>;

  constructor(
    private readonly clock: Clock,
    private readonly backends: BackendApi,
    metrics: Metrics,
  ) {
    this.checks = metrics.counter('crowsnest_gate_checks_total', 'Answers of the deploy gate', ['result']);
  }

  async check({ repo: scope, wait }: GateQuery, caller: Caller): Promise<Gate> {
    // The watches are read first, so that the verdicts include everything that their last poll found.
    const watches = await this.backends.listAll(ROUTES.listWatches, caller);
    const workflows = await this.backends.get(ROUTES.listFailingWorkflows, { repo: scope, wait: String(wait) }, caller);
    const gate = decideGate(scope, workflows, watches, this.clock.now().toISOString());
    this.checks.inc({ result: gate.isOpen ? 'open' : 'closed' });
    return gate;
  }
}
