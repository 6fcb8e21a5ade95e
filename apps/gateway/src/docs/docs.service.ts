import { readFile } from 'node:fs/promises';
import { ApiError, asyncApiDocument, openApiDocument } from '@crowsnest/contracts';
import { VERSION } from '@crowsnest/settings';
import { Inject, Injectable } from '@nestjs/common';
import { GATEWAY_CONFIG, type GatewayConfig } from '../common/gateway.config';

/** The build puts the page and Swagger UI's files beside the bundle. */
const PAGE_FOLDER = new URL('./docs-page/', import.meta.url);

const CONTENT_TYPES = new Map([
  ['index.html', 'text/html'],
  ['start.js', 'text/javascript'],
  ['swagger-ui-bundle.js', 'text/javascript'],
  ['swagger-ui.css', 'text/css'],
]);

@Injectable()
export class DocsService {
  private openApi: object | undefined;
  private asyncApi: object | undefined;

  constructor(@Inject(GATEWAY_CONFIG) private readonly config: GatewayConfig) {}

  getOpenApi(): object {
    return (this.openApi ??= openApiDocument(VERSION));
  }

  getAsyncApi(): object {
    return (this.asyncApi ??= asyncApiDocument(VERSION, this.config.topicPrefix));
  }

  async getFile(name: string): Promise<{ type: string; bytes: Buffer }> {
    const type = CONTENT_TYPES.get(name);
    if (!type) throw new ApiError('not-found', 'The docs page has no such file.');
    return { type, bytes: await readFile(new URL(name, PAGE_FOLDER)) };
  }
}
