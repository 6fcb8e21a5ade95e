import { randomBytes } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import { fileURLToPath } from 'node:url';
import fastifyStatic from '@fastify/static';
import { Injectable, type OnModuleInit } from '@nestjs/common';
import { HttpAdapterHost } from '@nestjs/core';
import type { FastifyInstance } from 'fastify';

/** The build puts the web app beside this bundle's folder. */
const APP_FOLDER = new URL('../web/', import.meta.url);

@Injectable()
export class WebService implements OnModuleInit {
  constructor(private readonly adapterHost: HttpAdapterHost) {}

  /** Adds `reply.sendFile`, which serves the app's assets. */
  onModuleInit(): void {
    const root = fileURLToPath(new URL('assets/', APP_FOLDER));
    // Each file's name contains its hash, so it can be cached for ever.
    const options = { root, serve: false, preCompressed: true, immutable: true, maxAge: '365d' };
    void this.adapterHost.httpAdapter.getInstance<FastifyInstance>().register(fastifyStatic, options);
  }

  async renderPage(): Promise<{ html: string; contentSecurityPolicy: string }> {
    const nonce = randomBytes(16).toString('hex');
    const template = await readFile(new URL('index.html', APP_FOLDER), 'utf8');
    return { html: template.replace('STYLE_NONCE', nonce), contentSecurityPolicy: buildContentSecurityPolicy(nonce) };
  }
}

/** The nonce is for the one style element with which a dialog stops the page from scrolling. */
function buildContentSecurityPolicy(nonce: string): string {
  const sources = `script-src 'self'; style-src 'self' 'nonce-${nonce}'; img-src 'self'; connect-src 'self'`;
  return `default-src 'none'; ${sources}; base-uri 'none'; form-action 'self'; frame-ancestors 'none'`;
}
