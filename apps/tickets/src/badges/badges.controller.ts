import {
  ROUTES,
  type Badge,
  type BadgeQuery,
  type Caller,
  type IssuedBadge,
  type NewBadge,
  type Page,
  type PageQuery,
} from '@crowsnest/contracts';
import { buildKeyedUrl, CurrentCaller, PublicUrl, sendKeyedFile, Serves } from '@crowsnest/platform';
import { Body, Controller, Param, Query, Req, Res } from '@nestjs/common';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { BadgesService } from './badges.service';

@Controller()
export class BadgesController {
  constructor(
    private readonly badges: BadgesService,
    private readonly publicUrl: PublicUrl,
  ) {}

  @Serves(ROUTES.createBadge)
  async create(
    @Body({ schema: ROUTES.createBadge.body }) input: NewBadge,
    @CurrentCaller() caller: Caller,
    @Req() request: FastifyRequest,
  ): Promise<IssuedBadge> {
    const { badge, key } = await this.badges.create(input, caller);
    return { ...badge, url: buildKeyedUrl(this.publicUrl.forRequest(request), ROUTES.showBadge, key, 'svg') };
  }

  @Serves(ROUTES.listBadges)
  list(@Query({ schema: ROUTES.listBadges.query }) query: PageQuery): Promise<Page<Badge>> {
    return this.badges.list(query);
  }

  @Serves(ROUTES.revokeBadge)
  revoke(@Param('id') id: string, @CurrentCaller() caller: Caller): Promise<void> {
    return this.badges.revoke(id, caller);
  }

  @Serves(ROUTES.showBadge)
  show(
    @Param('key') fileName: string,
    @Query({ schema: ROUTES.showBadge.query }) { repo }: BadgeQuery,
    @Res() reply: FastifyReply,
  ): Promise<void> {
    return sendKeyedFile(reply, fileName, 'svg', (key) => this.badges.render(key, repo));
  }
}
