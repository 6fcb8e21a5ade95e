import { ROUTES, type NewMirror } from '@crowsnest/contracts';
import { Serves } from '@crowsnest/platform';
import { Body, Controller, Param, Req, Res } from '@nestjs/common';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { MirrorsService } from './mirrors.service';

@Controller()
export class MirrorsController {
  constructor(private readonly mirrors: MirrorsService) {}

  @Serves(ROUTES.createMirror)
  create(
    @Body({ schema: ROUTES.createMirror.body }) mirror: NewMirror,
    @Req() request: FastifyRequest,
    @Res() reply: FastifyReply,
  ): Promise<void> {
    return this.mirrors.create(mirror, request, reply);
  }

  @Serves(ROUTES.deleteMirror)
  remove(@Param('id') id: string, @Req() request: FastifyRequest, @Res() reply: FastifyReply): Promise<void> {
    return this.mirrors.remove(id, request, reply);
  }
}
