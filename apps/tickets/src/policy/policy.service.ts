import {
  CursorCodec,
  LIMITS,
  ApiError,
  type Caller,
  type Page,
  type PageQuery,
  type Policy,
  type PolicyFields,
  type PolicyRule,
} from '@crowsnest/contracts';
import { VERSION_CONFLICT, retryOnConflict } from '@crowsnest/utils';
import { ServiceContext } from '@crowsnest/platform';
import { Injectable } from '@nestjs/common';
import { z } from 'zod';
import { isPattern, type Rule } from './rules';
import { RulesStore } from './rules.store';
import { Sweeper } from './sweeper';

/** So many repositories show a change by the time it is answered. The rest follow within seconds. */
const MAX_SWEPT_AT_ONCE = 200;

const cursors = new CursorCodec('rules', z.string());

@Injectable()
export class PolicyService {
  constructor(
    private readonly context: ServiceContext,
    private readonly store: RulesStore,
    private readonly sweeper: Sweeper,
  ) {}

  async get(scope: string): Promise<Policy> {
    const { expectRuns, ...policy } = (await this.store.current()).policyOf(scope);
    return { repo: scope, ...policy, expectRuns: expectRuns.map(({ workflow, within }) => ({ workflow, within })) };
  }

  async list({ limit, cursor }: PageQuery): Promise<Page<PolicyRule>> {
    const after = cursors.decode(cursor) ?? '';
    const orderOf = ({ repo }: PolicyRule): string => repo.toLowerCase();
    const found = (await this.store.current()).all
      .filter((rule) => orderOf(rule) > after)
      .sort((a, b) => (orderOf(a) < orderOf(b) ? -1 : 1));
    return cursors.page(
      found.slice(0, limit + 1).map((rule) => ({ ...rule, expectedSince: undefined })),
      limit,
      orderOf,
    );
  }

  /** A rule that sets no field is deleted. */
  async change(
    scope: string,
    fieldsFrom: (before: Rule | undefined) => PolicyFields,
    { login }: Caller,
  ): Promise<Policy> {
    await retryOnConflict(async () => {
      const { rules, version } = await this.store.withVersion();
      const before = rules.ruleOf(scope);
      const changedAt = this.context.now().toISOString();
      const rule = ruleFrom({ repo: scope, updatedAt: changedAt, updatedBy: login }, fieldsFrom(before), before);
      if (rule && !before && rules.all.length >= LIMITS.policyRules) {
        throw new ApiError(
          'limit-reached',
          `There can be ${LIMITS.policyRules} rules. One with a pattern covers many repositories.`,
        );
      }
      return (await this.store.replace({ scope, changedAt }, rule, version)) ? undefined : VERSION_CONFLICT;
    });
    await this.sweeper.sweep(scope, MAX_SWEPT_AT_ONCE);
    return this.get(scope);
  }
}

function ruleFrom(
  head: Rule,
  { autoResolve, team, ignoreWorkflows, expectRuns }: PolicyFields,
  before: Rule | undefined,
): Rule | undefined {
  const fields = {
    autoResolve: autoResolve ?? undefined,
    team: team ?? undefined,
    ignoreWorkflows: ignoreWorkflows ?? undefined,
    expectRuns: expectRuns ?? undefined,
  };
  if (Object.values(fields).every((value) => value === undefined)) return undefined;
  const earlier = new Map(Object.entries(before?.expectedSince ?? {}));
  const named = isPattern(head.repo)
    ? []
    : (expectRuns ?? []).map(({ workflow }) => workflow.toLowerCase()).filter((name) => !isPattern(name));
  return {
    ...head,
    ...fields,
    expectedSince: Object.fromEntries(named.map((name) => [name, earlier.get(name) ?? head.updatedAt])),
  };
}
