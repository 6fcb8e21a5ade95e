import {
  ApiError,
  assertOwnersAreNamed,
  CursorCodec,
  LIMITS,
  type Caller,
  type NewTrustedIssuer,
  type Page,
  type PageQuery,
  type TrustedIssuer,
  type TrustedIssuerPatch,
} from '@crowsnest/contracts';
import type { StoredIssuer } from '@crowsnest/entities';
import { Clock, PublicUrl } from '@crowsnest/platform';
import { Injectable } from '@nestjs/common';
import { validate as isUuid, v7 as timeOrderedUuid } from 'uuid';
import * as z from 'zod';
import { TrustedIssuersStore } from '../storage/trusted-issuers.store';

const cursors = new CursorCodec('trusted-issuers', z.string());

@Injectable()
export class TrustedIssuersService {
  constructor(
    private readonly clock: Clock,
    private readonly publicUrl: PublicUrl,
    private readonly store: TrustedIssuersStore,
  ) {}

  async list({ limit, cursor }: PageQuery): Promise<Page<TrustedIssuer>> {
    const after = cursors.decode(cursor) ?? '';
    const found = (await this.store.list()).filter(({ id }) => id > after).map((issuer) => this.present(issuer));
    return cursors.page(found, limit, ({ id }) => id);
  }

  async get(id: string): Promise<TrustedIssuer> {
    return this.present((await this.store.get(checkId(id))) ?? throwNotFound());
  }

  /** The issuer is not contacted until its first token arrives, so it can be added while it is down. */
  async create(
    { defaultBranch = null, protectedOnly = false, ...fields }: NewTrustedIssuer,
    caller: Caller,
  ): Promise<TrustedIssuer> {
    assertOwnersAreNamed(fields);
    if ((await this.store.list()).length >= LIMITS.trustedIssuers)
      throw new ApiError('limit-reached', `There can be at most ${LIMITS.trustedIssuers} trusted issuers.`);
    const createdAt = this.clock.now().toISOString();
    const issuer = { id: timeOrderedUuid(), ...fields, defaultBranch, protectedOnly, createdAt };
    return this.present(await this.store.change(issuer.id, caller, () => issuer));
  }

  async update(id: string, patch: TrustedIssuerPatch, caller: Caller): Promise<TrustedIssuer> {
    const updated = await this.store.change(checkId(id), caller, (before) => {
      const after = { ...(before ?? throwNotFound()), ...patch };
      assertOwnersAreNamed(after);
      return after;
    });
    return this.present(updated);
  }

  async delete(id: string, caller: Caller): Promise<void> {
    await this.store.change(checkId(id), caller, (before) => (before ? undefined : throwNotFound()));
  }

  private present(issuer: StoredIssuer): TrustedIssuer {
    return { ...issuer, audience: this.publicUrl.known ?? null };
  }
}

/** The id becomes a key, and the store refuses keys that are too long. */
function checkId(id: string): string {
  return isUuid(id) ? id.toLowerCase() : throwNotFound();
}

function throwNotFound(): never {
  throw new ApiError('not-found', 'There is no trusted issuer with this id.');
}
