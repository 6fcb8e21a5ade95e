import type { User } from '@crowsnest/entities';
import type { Account } from '../model/accounts';
import type { Reader } from '../store/reader';

export type Json = Record<string, unknown>;

/** What a presenter needs to turn items into GitHub's JSON. */
export interface View {
  /** True if the caller has the role `viewer`, which may not write whatever a repository grants. */
  readonly isReadOnly: boolean;
  readonly viewer: User;
  readonly reader: Reader;
  /** The base of `html_url`s. */
  readonly web: string;
  readonly api: string;
  /** Only the name and the id are certain to be current. */
  getAccountSummary(login: string): Promise<Account>;
}

export function toNodeId(type: string, id: number): string {
  return btoa(`0${type.length}:${type}${id}`);
}

/** Returns undefined for any text that `toNodeId` does not give. */
export function parseNodeId(nodeId: string): { type: string; id: number } | undefined {
  const [, type, digits] = /^\d+:([A-Za-z]+)(\d{1,16})$/.exec(Buffer.from(nodeId, 'base64').toString()) ?? [];
  const id = Number(digits);
  return type && Number.isSafeInteger(id) && toNodeId(type, id) === nodeId ? { type, id } : undefined;
}

/** GitHub's times have whole seconds. */
export function formatTime(instant: string | undefined): string | null {
  return instant === undefined ? null : `${instant.slice(0, 19)}Z`;
}
