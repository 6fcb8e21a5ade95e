import { PassThrough } from 'node:stream';
import {
  ALL_STAGES,
  API_ERROR_STATUS,
  ApiError,
  NDJSON,
  ROUTES,
  type ImportLine,
  type ImportQuery,
} from '@crowsnest/contracts';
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
    if (headers.accept?.includes(NDJSON)) return this.importWithProgress(query, reply);
    for await (const line of await this.imports.start(raw, query)) if ('result' in line) await reply.send(line.result);
  }

  /** Once the status has been sent, an error is reported as the last line. */
  private async importWithProgress(query: ImportQuery, reply: FastifyReply): Promise<void> {
    const { raw, headers } = reply.request;
    let body: PassThrough | undefined;
    const startResponse = (): PassThrough => {
      if (!body) void reply.type(NDJSON).send((body = new PassThrough()));
      return body;
    };
    const write = (line: ImportLine): void => {
      if (body?.destroyed) throw new Error('The client has disconnected');
      startResponse().write(toJsonLine(line));
    };
    // Other clients rely on the status 400 for a bad row, so their response starts only after the check.
    const onChecked = headers.accept?.includes(ALL_STAGES)
      ? (checkedBytes: number, totalBytes: number): void => write({ checkedBytes, totalBytes })
      : undefined;

    try {
      const lines = await this.imports.start(raw, query, onChecked);
      startResponse();
      for await (const line of lines) write(line);
      body?.end();
    } catch (error) {
      if (!body) throw error;
      body.end(toJsonLine(this.toErrorLine(error)));
    }
    await reply;
  }

  private toErrorLine(error: unknown): ImportLine {
    if (error instanceof ApiError) {
      const { message, code, fieldErrors } = error;
      return { error: message, status: API_ERROR_STATUS[code], code, errors: fieldErrors };
    }
    this.logger.warn({ cause: errorMessage(error) }, 'An import stopped part way');
    return { error: 'The import stopped part way. It is safe to run it again.' };
  }
}

function toJsonLine(line: ImportLine): string {
  return `${JSON.stringify(line)}\n`;
}
