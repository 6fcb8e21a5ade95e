import type { Readable } from 'node:stream';
import { ApiError, ROUTES } from '@crowsnest/contracts';
import { Serves, ServiceContext } from '@crowsnest/platform';
import { Controller, Res } from '@nestjs/common';
import type { FastifyReply } from 'fastify';

/** The gateway reads no other service's store, so an archive comes from the host that runs them all. */
export class Archiver {
  constructor(readonly archive?: () => Promise<Readable>) {}
}

@Controller()
export class BackupController {
  constructor(
    private readonly context: ServiceContext,
    private readonly archiver: Archiver,
  ) {}

  @Serves(ROUTES.getBackup)
  async download(@Res() reply: FastifyReply): Promise<void> {
    const { archive } = this.archiver;
    if (!archive) {
      throw new ApiError(
        'not-embedded',
        'On Kafka or an outside DynamoDB, stop the services and run `crowsnest backup` with their settings.',
      );
    }
    const name = `crowsnest-${this.context.now().toISOString().slice(0, 10)}.ndjson.gz`;
    const body = reply.request.method === 'HEAD' ? undefined : await archive();
    this.context.logger.info({ by: reply.request.caller?.login }, 'Sending a backup');
    await reply
      .type('application/gzip')
      .headers({ 'content-disposition': `attachment; filename="${name}"`, 'cache-control': 'no-store' })
      .send(body);
  }
}
