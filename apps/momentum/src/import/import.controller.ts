import { Readable } from 'node:stream';
import { NDJSON, ROUTES, type ImportLine, type ImportQuery } from '@crowsnest/contracts';
import { errorMessage } from '@crowsnest/utils';
import { Serves, ServiceContext } from '@crowsnest/platform';
import { Controller, Query, Res } from '@nestjs/common';
import type { FastifyReply } from 'fastify';
import { toDayNumber } from '../domain/days';
import { ImportService } from './import.service';
import { withTempFile } from './temp-file';
import { StarFile } from './star-file';

@Controller()
export class ImportController {
  constructor(
    private readonly context: ServiceContext,
    private readonly imports: ImportService,
  ) {}

  @Serves(ROUTES.importStarMetrics)
  async import(
    @Query({ schema: ROUTES.importStarMetrics.query }) { dateFormat }: ImportQuery,
    @Res() reply: FastifyReply,
  ): Promise<void> {
    const { raw, headers } = reply.request;
    const file = await withTempFile(raw, (text) => StarFile.read(text, dateFormat, toDayNumber(this.context.now())));
    const lines = this.imports.apply(file);
    if (headers.accept?.includes(NDJSON))
      return void (await reply.type(NDJSON).send(Readable.from(this.asText(lines))));
    for await (const line of lines) if ('result' in line) await reply.send(line.result);
  }

  /** The status has gone out by the time that anything can fail. */
  private async *asText(lines: AsyncGenerator<ImportLine>): AsyncGenerator<string> {
    try {
      for await (const line of lines) yield `${JSON.stringify(line)}\n`;
    } catch (error) {
      this.context.logger.warn({ cause: errorMessage(error) }, 'An import stopped part way');
      yield `${JSON.stringify({ error: 'The import stopped part way. It is safe to run it again.' } satisfies ImportLine)}\n`;
    }
  }
}
