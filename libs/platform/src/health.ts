import { GetCommand } from '@aws-sdk/lib-dynamodb';
import { ROUTES, type Liveness, type Readiness } from '@crowsnest/contracts';
import type { TableSpec } from '@crowsnest/entities';
import { withTimeout } from '@crowsnest/utils';
import { Controller, Injectable, Res } from '@nestjs/common';
import type { FastifyReply } from 'fastify';
import { Serves } from './http/serves';

/** Names what is down, if anything. */
export type Probe = () => Promise<string[]>;

const PROBE_DEADLINE_MS = 3_000;

@Injectable()
export class HealthService {
  private readonly probes: Probe[] = [];
  private checking: Promise<Readiness> | undefined;

  addCheck(probe: Probe): void {
    this.probes.push(probe);
  }

  addComponentCheck(part: string, isUp: () => Promise<boolean>): void {
    this.addCheck(async () => ((await withTimeout(isUp(), PROBE_DEADLINE_MS, part).catch(() => false)) ? [] : [part]));
  }

  /** The route is open to anyone, so concurrent requests share one check. */
  readiness(): Promise<Readiness> {
    return (this.checking ??= this.check().finally(() => (this.checking = undefined)));
  }

  private async check(): Promise<Readiness> {
    const down = (await Promise.all(this.probes.map((probe) => probe()))).flat();
    return { status: down.length === 0 ? 'ready' : 'unready', down };
  }
}

export async function areReadable(specs: readonly TableSpec[]): Promise<boolean> {
  await Promise.all(
    specs.map(({ table }) => {
      const keys = [table.partitionKey, table.sortKey].filter((key) => key !== undefined);
      const Key = Object.fromEntries(keys.map(({ name }) => [name, 'probe']));
      return table.getDocumentClient().send(new GetCommand({ TableName: table.getName(), Key }));
    }),
  );
  return true;
}

@Controller()
export class HealthController {
  constructor(private readonly health: HealthService) {}

  @Serves(ROUTES.getLiveness)
  liveness(): Liveness {
    return { status: 'alive' };
  }

  @Serves(ROUTES.getReadiness)
  async readiness(@Res() reply: FastifyReply): Promise<void> {
    const readiness = await this.health.readiness();
    await reply.status(readiness.status === 'ready' ? 200 : 503).send(readiness);
  }
}
