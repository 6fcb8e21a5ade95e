import { CONTENT_LIMITS, invalidField, type ListQuery } from '@crowsnest/contracts';
import type { PageRequest } from './read-page';

const CURSOR_FORM = /^(\d+) ([!-~]{1,500})$/;

/** A cursor holds for the page that it was made for, so a client that counts `page` up by itself is not misled. */
export function pageRequestOf({ per_page: size, page, after }: ListQuery): PageRequest {
  if (after !== undefined) {
    const [, madeFor, position] = CURSOR_FORM.exec(Buffer.from(after, 'base64url').toString()) ?? [];
    if (!position) throw invalidField('List', 'after', 'is not a cursor from a Link header');
    if (Number(madeFor) === page) return { size, skip: 0, after: position };
  }
  return { size, skip: (page - 1) * size };
}

/** Empty for a list of one page. */
export function linkHeader(url: string, { per_page: size, page }: ListQuery, next?: string, total?: number): string {
  const link = (relation: string, number: number, position?: string): string => {
    const target = new URL(url);
    target.searchParams.delete('after');
    target.searchParams.delete('page');
    if (position) target.searchParams.set('after', Buffer.from(`${number} ${position}`).toString('base64url'));
    // Last, where scripts that cut the header apart expect it.
    target.searchParams.set('page', String(number));
    return `<${target.href}>; rel="${relation}"`;
  };
  const canReachEnd = total !== undefined && total <= CONTENT_LIMITS.itemsReadPerList;
  return [
    page > 1 && link('prev', page - 1),
    next && link('next', page + 1, next),
    next && canReachEnd && link('last', Math.max(page + 1, Math.ceil(total / size))),
    page > 1 && link('first', 1),
  ]
    .filter(Boolean)
    .join(', ');
}
