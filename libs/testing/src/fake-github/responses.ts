import { getGithubSchemas } from '../github-schemas';
import type { FakeResponse } from './model';

export const NOT_FOUND: FakeResponse = { status: 404, body: { message: 'Not Found' } };

export const NOT_FOR_APPS: FakeResponse = { status: 403, body: { message: 'Resource not accessible by integration' } };

/** Builds the smallest object that GitHub's schema allows, with these fields set. */
export function buildObject(schema: string, fields: object): object {
  return { ...getGithubSchemas().getSkeleton(schema), ...fields };
}

export function paginate<Item>(
  operation: string,
  url: URL,
  items: readonly Item[],
  present: (item: Item, index: number) => object,
): FakeResponse {
  const size = Math.min(100, Number(url.searchParams.get('per_page') ?? 30));
  const page = Number(url.searchParams.get('page') ?? 1);
  const last = Math.ceil(items.length / size);
  const link = (number: number, relation: string): string => {
    const target = new URL(url);
    target.searchParams.set('page', String(number));
    return `<${target.href}>; rel="${relation}"`;
  };
  const start = (page - 1) * size;
  const body = items.slice(start, start + size).map((item, index) => present(item, start + index));
  return { operation, body, headers: page < last ? { link: `${link(page + 1, 'next')}, ${link(last, 'last')}` } : {} };
}

export function withTotalCount(name: string, all: readonly unknown[], page: FakeResponse): FakeResponse {
  return { ...page, body: { total_count: all.length, [name]: page.body } };
}
