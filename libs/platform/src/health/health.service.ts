import type { Readiness } from '@crowsnest/contracts';
import { withTimeout } from '@crowsnest/utils';
import { Injectable, ServiceUnavailableException } from '@nestjs/common';
import { HealthCheckService, type HealthCheckResult, type HealthIndicatorFunction } from '@nestjs/terminus';

const CHECK_TIMEOUT_MS = 3_000;

/** The checks behind `/readyz`. Any module can add one. */
@Injectable()
export class HealthService {
  private readonly indicators: HealthIndicatorFunction[] = [];
  private pending: Promise<Readiness> | undefined;

  constructor(private readonly terminus: HealthCheckService) {}

  /** Adds a check that returns the names of the components that are down. */
  addCheck(findDown: () => Promise<string[]>): void {
    this.indicators.push(async () => Object.fromEntries((await findDown()).map((name) => [name, { status: 'down' }])));
  }

  /** Adds a check of one component, which is down if `isUp` returns false, throws or times out. */
  addComponentCheck(name: string, isUp: () => Promise<boolean>): void {
    this.addCheck(async () => ((await withTimeout(isUp(), CHECK_TIMEOUT_MS, name).catch(() => false)) ? [] : [name]));
  }

  /** Anyone may call `/readyz`, so concurrent requests share one run of the checks. */
  readiness(): Promise<Readiness> {
    return (this.pending ??= this.runChecks().finally(() => (this.pending = undefined)));
  }

  private async runChecks(): Promise<Readiness> {
    const result = await this.terminus.check(this.indicators).catch((error: unknown) => {
      if (error instanceof ServiceUnavailableException) return error.getResponse() as HealthCheckResult;
      throw error;
    });
    const down = Object.keys(result.error ?? {});
    return { status: down.length === 0 ? 'ready' : 'unready', down };
  }
}
