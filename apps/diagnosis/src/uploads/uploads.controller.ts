import {
  ROUTES,
  type Caller,
  type LogUploadQuery,
  type ReportUploadQuery,
  type UploadReceipt,
} from '@crowsnest/contracts';
import { CurrentCaller, discardUnreadBody, Serves } from '@crowsnest/platform';
import { Controller, Query, Req } from '@nestjs/common';
import type { FastifyRequest } from 'fastify';
import { streamBody } from './upload-body';
import { UploadsService } from './uploads.service';

@Controller()
export class UploadsController {
  constructor(private readonly uploads: UploadsService) {}

  @Serves(ROUTES.uploadLog)
  uploadLog(
    @Query({ schema: ROUTES.uploadLog.query }) query: LogUploadQuery,
    @Req() request: FastifyRequest,
    @CurrentCaller() caller: Caller,
  ): Promise<UploadReceipt> {
    return this.uploads
      .addLog(query, streamBody(request, ROUTES.uploadLog), caller)
      .finally(() => discardUnreadBody(request));
  }

  @Serves(ROUTES.uploadTestReport)
  uploadTestReport(
    @Query({ schema: ROUTES.uploadTestReport.query }) query: ReportUploadQuery,
    @Req() request: FastifyRequest,
    @CurrentCaller() caller: Caller,
  ): Promise<UploadReceipt> {
    return this.uploads
      .addReport(query, streamBody(request, ROUTES.uploadTestReport), caller)
      .finally(() => discardUnreadBody(request));
  }
}
