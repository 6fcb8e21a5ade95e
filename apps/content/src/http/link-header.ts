import { CONTENT_LIMITS, type ListQuery } from '@crowsnest/contracts';
import { encodeCursor } from '../paging/cursor';

/** Returns an empty string if the list has only one page. */
export function buildLinkHeader(
  url: string,
  { per_page: size, page }: ListQuery,
  next?: string,
  total?: number,
): string {
  const link = (relation: string, number: number, position?: string): string => {
    const target = new URL(url);
    target.searchParams.delete('after');
    target.searchParams.delete('page');
    if (position) target.searchParams.set('after', encodeCursor(number, position));
    // `page` goes last, where scripts that split the header expect it.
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
