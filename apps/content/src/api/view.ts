import type { User } from '@crowsnest/entities';
import type { Account } from '../accounts/account';
import type { Reader } from '../store/reader';

export type Json = Record<string, unknown>;

/** What it takes to turn items into GitHub's answers. */
export interface View {
  readonly viewer: User;
  readonly reader: Reader;
  /** The base of `html_url`s. */
  readonly web: string;
  readonly api: string;
  /** Good for a name and an id; the rest may be out of date. */
  accountNamed(login: string): Promise<Account>;
}

export function nodeId(type: string, id: number): string {
  return btoa(`0${type.length}:${type}${id}`);
}

/** GitHub's times have whole seconds. */
export function timeOf(instant: string | undefined): string | null {
  return instant === undefined ? null : `${instant.slice(0, 19)}Z`;
}
