import { Readable } from 'node:stream';
import { NDJSON, ROUTES, type ImportLine, type ImportQuery } from '@crowsnest/contracts';
import { LOGGER, Serves } from '@crowsnest/platform';
import { errorMessage } from '@crowsnest/utils';
import { Controller, Inject, Query, Res } from '@nestjs/common';
import type { FastifyReply } from 'fastify';
import type { Logger } from 'pino';
import { ImportService } from './import.service';

@Controller()
export class ImportController {
  constructor(
    @Inject(LOGGER) private readonly logger: Logger,
    private readonly imports: ImportService,
  ) {}

  @Serves(ROUTES.importStarMetrics)
  async import(
    @Query({ schema: ROUTES.importStarMetrics.query }) query: ImportQuery,
    @Res() reply: FastifyReply,
  ): Promise<void> {
    const { raw, headers } = reply.request;
    const lines = await this.imports.start(raw, query);
    if (headers.accept?.includes(NDJSON))
      return void (await reply.type(NDJSON).send(Readable.from(this.toNdjson(lines))));
    for await (const line of lines) if ('result' in line) await reply.send(line.result);
  }

  /** The status line has been sent before anything can fail, so an error is reported as the last line. */
  private async *toNdjson(lines: AsyncGenerator<ImportLine>): AsyncGenerator<string> {
    try {
      for await (const line of lines) yield `${JSON.stringify(line)}\n`;
    } catch (error) {
      this.logger.warn({ cause: errorMessage(error) }, 'An import stopped part way');
      yield `${JSON.stringify({ error: 'The import stopped part way. It is safe to run it again.' } satisfies ImportLine)}\n`;
    }
  }
}
