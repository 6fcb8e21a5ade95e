import { randomBytes } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import { fileURLToPath } from 'node:url';
import { ApiError } from '@crowsnest/contracts';
import { Serves } from '@crowsnest/platform';
import fastifyStatic from '@fastify/static';
import { Controller, Param, Res, type OnModuleInit } from '@nestjs/common';
import { HttpAdapterHost } from '@nestjs/core';
import type { FastifyInstance, FastifyReply } from 'fastify';
import { publicPage } from '../common/public-page';
import { renderAvatar } from './avatar';

/** The build puts the web app beside this bundle's folder. */
const APP_FOLDER = new URL('../web/', import.meta.url);

const SECTIONS = [
  'sign-in',
  'start',
  'tickets',
  'health',
  'radars',
  'momentum',
  'activity',
  'repos',
  'users',
  'settings',
];
const PAGES = SECTIONS.flatMap((section) => [`/${section}`, `/${section}/*`]).map(publicPage);

/** The nonce is for the one style element with which a dialog stops the page from scrolling. */
function buildContentSecurityPolicy(nonce: string): string {
  const sources = `script-src 'self'; style-src 'self' 'nonce-${nonce}'; img-src 'self'; connect-src 'self'`;
  return `default-src 'none'; ${sources}; base-uri 'none'; form-action 'self'; frame-ancestors 'none'`;
}

/** The web app's files. They hold no data, so they are open to anyone. */
@Controller()
export class WebController implements OnModuleInit {
  constructor(private readonly adapterHost: HttpAdapterHost) {}

  onModuleInit(): void {
    const root = fileURLToPath(new URL('assets/', APP_FOLDER));
    // Each file's name contains its hash, so it can be cached for ever.
    const options = { root, serve: false, preCompressed: true, immutable: true, maxAge: '365d' };
    void this.adapterHost.httpAdapter.getInstance<FastifyInstance>().register(fastifyStatic, options);
  }

  @Serves(publicPage('/'), ...PAGES)
  async page(@Res() reply: FastifyReply): Promise<void> {
    const nonce = randomBytes(16).toString('hex');
    const html = await readFile(new URL('index.html', APP_FOLDER), 'utf8');
    const headers = {
      'content-security-policy': buildContentSecurityPolicy(nonce),
      'cache-control': 'no-store',
      'referrer-policy': 'same-origin',
    };
    await reply.type('text/html; charset=utf-8').headers(headers).send(html.replace('STYLE_NONCE', nonce));
  }

  @Serves(publicPage('/assets/:name'))
  async asset(@Param('name') name: string, @Res() reply: FastifyReply): Promise<void> {
    if (!/^[\w-][\w.-]*$/.test(name)) throw new ApiError('not-found', 'The web app has no such file.');
    await reply.sendFile(name);
  }

  @Serves(publicPage('/users/:login/avatar'))
  async avatar(@Param('login') login: string, @Res() reply: FastifyReply): Promise<void> {
    await reply.type('image/svg+xml').header('cache-control', 'public, max-age=604800').send(renderAvatar(login));
  }
}
