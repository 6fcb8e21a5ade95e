import {
  GRAPHQL_NEEDS_STATUS,
  graphqlNeedsSchema,
  ROUTES,
  type Caller,
  type ForwardedGraphqlRequest,
  type GraphqlLookups,
  type GraphqlRequest,
} from '@crowsnest/contracts';
import { PublicUrl } from '@crowsnest/platform';
import { Injectable } from '@nestjs/common';
import type { FastifyRequest } from 'fastify';
import { BackendClient } from '../proxy/backend.client';
import type { BackendResponse } from '../proxy/in-process-request';
import { GraphqlLookupService } from './graphql-lookup.service';

/** Searches come first, then the accounts that their results ask for, and then the answer. */
const MAX_ROUNDS = 3;

/** Passes a GraphQL request to the content service, and repeats it with whatever that service needs looked up. */
@Injectable()
export class GraphqlService {
  constructor(
    private readonly publicUrl: PublicUrl,
    private readonly backends: BackendClient,
    private readonly lookups: GraphqlLookupService,
  ) {}

  async run(request: FastifyRequest, caller: Caller, body: GraphqlRequest): Promise<BackendResponse> {
    let lookups: GraphqlLookups = { searches: [] };
    for (let round = 0; round < MAX_ROUNDS; round++) {
      const response = await this.send(request, { ...body, lookups });
      if (response.status !== GRAPHQL_NEEDS_STATUS) return response;
      const needs = graphqlNeedsSchema.parse(JSON.parse(response.body.toString()));
      const found = await this.lookups.find(needs, caller);
      lookups = { accounts: found.accounts ?? lookups.accounts, searches: [...lookups.searches, ...found.searches] };
    }
    throw new Error(`A GraphQL request still needs lookups after ${MAX_ROUNDS} rounds`);
  }

  private send(request: FastifyRequest, body: ForwardedGraphqlRequest): Promise<BackendResponse> {
    const { service, method, path } = ROUTES.runGraphql;
    const identity = { caller: request.caller, publicUrl: this.publicUrl.forRequest(request) };
    const headers = {
      'content-type': 'application/json',
      'x-request-id': request.id,
      traceparent: request.span.traceparent,
    };
    return this.backends.send(service, { method, path, headers, identity, body: Buffer.from(JSON.stringify(body)) });
  }
}
