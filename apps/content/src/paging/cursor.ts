import { invalidField, type ListQuery } from '@crowsnest/contracts';

export interface PageRequest {
  readonly size: number;
  /** The number of items to skip, for a page number without a cursor. */
  readonly skip: number;
  readonly after?: string;
}

const CURSOR_FORM = /^(\d+) ([!-~]{1,500})$/;

/**
 * A cursor is used only with the page number that it was made for, so a client that increments `page` itself gets the
 * right page.
 */
export function toPageRequest({ per_page: size, page, after }: ListQuery): PageRequest {
  if (after !== undefined) {
    const [, cursorPage, position] = CURSOR_FORM.exec(Buffer.from(after, 'base64url').toString()) ?? [];
    if (!position) throw invalidField('List', 'after', 'is not a cursor from a Link header');
    if (Number(cursorPage) === page) return { size, skip: 0, after: position };
  }
  return { size, skip: (page - 1) * size };
}

export function encodeCursor(page: number, position: string): string {
  return Buffer.from(`${page} ${position}`).toString('base64url');
}
