import { readFile } from 'node:fs/promises';
import { ApiError, asyncApiDocument, openApiDocument } from '@crowsnest/contracts';
import { Serves } from '@crowsnest/platform';
import { VERSION } from '@crowsnest/settings';
import { Controller, Inject, Param, Res } from '@nestjs/common';
import type { FastifyReply } from 'fastify';
import { GATEWAY_CONFIG, type GatewayConfig } from '../common/gateway.config';
import { publicPage } from '../common/public-page';

/** The build puts the page and Swagger UI's files beside the bundle. */
const PAGE_FOLDER = new URL('./docs-page/', import.meta.url);

const CONTENT_TYPES = new Map([
  ['index.html', 'text/html'],
  ['start.js', 'text/javascript'],
  ['swagger-ui-bundle.js', 'text/javascript'],
  ['swagger-ui.css', 'text/css'],
]);

const POLICY = "default-src 'self'; img-src 'self' data:; style-src 'self' 'unsafe-inline'; frame-ancestors 'none'";

@Controller()
export class DocsController {
  private document: object | undefined;
  private eventDocument: object | undefined;

  constructor(@Inject(GATEWAY_CONFIG) private readonly config: GatewayConfig) {}

  @Serves(publicPage('/asyncapi.json'))
  asyncApi(): object {
    return (this.eventDocument ??= asyncApiDocument(VERSION, this.config.topicPrefix));
  }

  @Serves(publicPage('/openapi.json'))
  openApi(): object {
    return (this.document ??= openApiDocument(VERSION));
  }

  @Serves(publicPage('/docs'))
  docs(@Res() reply: FastifyReply): Promise<void> {
    return this.file('index.html', reply);
  }

  @Serves(publicPage('/docs/:name'))
  async file(@Param('name') name: string, @Res() reply: FastifyReply): Promise<void> {
    const type = CONTENT_TYPES.get(name);
    if (!type) throw new ApiError('not-found', 'The docs page has no such file.');
    const bytes = await readFile(new URL(name, PAGE_FOLDER));
    await reply.type(`${type}; charset=utf-8`).header('content-security-policy', POLICY).send(bytes);
  }
}
