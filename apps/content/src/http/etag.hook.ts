import { hash } from 'node:crypto';
import { Injectable, type OnModuleInit } from '@nestjs/common';
import { HttpAdapterHost } from '@nestjs/core';
import type { FastifyInstance, FastifyReply, FastifyRequest } from 'fastify';

/** Adds an `ETag` to each read, and answers 304 if the client already has that response. */
@Injectable()
export class EtagHook implements OnModuleInit {
  constructor(private readonly adapterHost: HttpAdapterHost) {}

  onModuleInit(): void {
    this.adapterHost.httpAdapter
      .getInstance<FastifyInstance>()
      .addHook('onSend', (request, reply, body, done) => done(null, applyEtag(request, reply, body)));
  }
}

function applyEtag(request: FastifyRequest, reply: FastifyReply, body: unknown): unknown {
  const isRead = request.routeOptions.config.route?.method === 'GET' && request.caller !== null;
  if (!isRead || reply.statusCode !== 200 || typeof body !== 'string') return body;
  // The `Link` header is included, because a page with the same items may have gained a next page.
  const tag = `"${hash('sha1', body + String(reply.getHeader('link')))}"`;
  void reply.headers({ etag: tag, 'cache-control': 'private, no-cache', vary: 'Accept, Authorization' });
  const known = request.headers['if-none-match']?.split(',').map((given) => given.trim().replace(/^W\//, ''));
  if (!known?.some((given) => given === tag || `"${given}"` === tag || given === '*')) return body;
  void reply.status(304).removeHeader('content-type');
  return '';
}
