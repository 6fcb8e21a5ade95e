import { orNotFound, GITHUB_API_PATH, notFound, parseGithubInput, type ListQuery } from '@crowsnest/contracts';
import type { Organization, User } from '@crowsnest/entities';
import { parseGithubBody, omitEmptyParameters } from '@crowsnest/platform';
import type { FastifyReply, FastifyRequest } from 'fastify';
import type { z } from 'zod';
import { findAccount, findOrganization, type Account } from '../accounts/account';
import type { Directory } from '../accounts/directory';
import { linkHeader, pageRequestOf } from '../lists/links';
import { readPage, type Listing } from '../lists/read-page';
import type { ContentTable } from '../store/content-table';
import type { Reader } from '../store/reader';
import type { Json, View } from './view';

export interface Exchange {
  readonly request: FastifyRequest;
  readonly reply: FastifyReply;
}

interface Surroundings {
  readonly viewer: User;
  readonly web: string;
  readonly table: ContentTable;
  readonly directory: Directory;
}

/** One request to GitHub's API. */
export class ApiCall implements View {
  readonly viewer: User;
  readonly web: string;
  readonly api: string;
  /** Unused until the answer is made, so after a write it shows that write. */
  readonly reader: Reader;

  constructor(
    readonly exchange: Exchange,
    private readonly surroundings: Surroundings,
  ) {
    this.viewer = surroundings.viewer;
    this.web = surroundings.web;
    this.api = surroundings.web + GITHUB_API_PATH;
    this.reader = surroundings.table.reader();
  }

  get members(): readonly string[] {
    return (this.exchange.request.identity?.users ?? [])
      .filter(({ role }) => role !== 'producer')
      .map(({ login }) => login);
  }

  get traceparent(): string {
    return this.exchange.request.span.traceparent;
  }

  accountNamed(login: string): Promise<Account> {
    return this.surroundings.directory.brief(login, this.reader);
  }

  param(name: string): string {
    return (this.exchange.request.params as Record<string, string | undefined>)[name] ?? '';
  }

  /** Anything but a whole number names nothing. */
  number(name: string): number {
    const typed = this.param(name);
    if (!/^\d{1,16}$/.test(typed) || !Number.isSafeInteger(Number(typed))) throw notFound();
    return Number(typed);
  }

  body<T>(resource: string, schema: z.ZodType<T>): T {
    return parseGithubBody(this.exchange.request, resource, schema);
  }

  query<T>(resource: string, schema: z.ZodType<T>): T {
    return parseGithubInput(resource, schema, omitEmptyParameters(this.exchange.request.query));
  }

  accepts(mediaType: RegExp): boolean {
    return mediaType.test(this.exchange.request.headers.accept ?? '');
  }

  /** Answers one page, with its `Link` header. */
  async page<Item>(
    query: ListQuery,
    listing: Listing<Item>,
    present: (item: Item) => Json | Promise<Json>,
  ): Promise<Json[]> {
    const { request, reply } = this.exchange;
    const { items, next } = await readPage(this.surroundings.table, listing, pageRequestOf(query));
    const links = linkHeader(this.web + request.url, query, next, listing.total);
    if (links) void reply.header('link', links);
    return Promise.all(items.map(async (item) => present(item)));
  }

  /** The user or organization in the path, else the viewer. */
  async account(): Promise<Account> {
    if (this.param('org')) return this.organization();
    return this.param('username') ? orNotFound(await findAccount(this.reader, this.param('username'))) : this.viewer;
  }

  async organization(): Promise<Organization> {
    return orNotFound(await findOrganization(this.reader, this.param('org')));
  }

  /** Says where a new thing is. */
  created(thing: Json): Json {
    void this.exchange.reply.header('location', thing.url);
    return thing;
  }
}
