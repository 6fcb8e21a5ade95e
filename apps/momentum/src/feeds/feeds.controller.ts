import {
  INTERNAL_DIGEST_ROUTES,
  ROUTES,
  type Caller,
  type KeyUrl,
  type RadarDigest,
  type RadarDigestQuery,
} from '@crowsnest/contracts';
import { CurrentCaller, PublicUrl, sendKeyedFile, Serves } from '@crowsnest/platform';
import { Controller, Param, Query, Req, Res } from '@nestjs/common';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { FeedsService } from './feeds.service';

@Controller()
export class FeedsController {
  constructor(
    private readonly feeds: FeedsService,
    private readonly publicUrl: PublicUrl,
  ) {}

  @Serves(ROUTES.createRadarFeed)
  async create(
    @Param('id') id: string,
    @CurrentCaller() caller: Caller,
    @Req() request: FastifyRequest,
  ): Promise<KeyUrl> {
    return { url: await this.feeds.create(id, caller, this.publicUrl.forRequest(request)) };
  }

  @Serves(ROUTES.revokeRadarFeed)
  revoke(@Param('id') id: string, @CurrentCaller() caller: Caller): Promise<void> {
    return this.feeds.revoke(id, caller);
  }

  @Serves(ROUTES.showRadarFeed)
  show(@Param('key') fileName: string, @Res() reply: FastifyReply): Promise<void> {
    return sendKeyedFile(reply, fileName, 'atom', (key) =>
      this.feeds.render(key, this.publicUrl.forRequest(reply.request)),
    );
  }

  @Serves(INTERNAL_DIGEST_ROUTES.listRadars)
  async summarizeForDigest(
    @Param('id') channelId: string,
    @Query({ schema: INTERNAL_DIGEST_ROUTES.listRadars.query }) query: RadarDigestQuery,
  ): Promise<{ items: RadarDigest[] }> {
    return { items: await this.feeds.summarizeForDigest(channelId, query) };
  }
}
