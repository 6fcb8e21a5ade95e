import {
  ApiError,
  CursorCodec,
  getChangeVerb,
  isSameName,
  LIMITS,
  type AuditFields,
  type Caller,
  type Page,
  type Policy,
  type PolicyFields,
  type PolicyRule,
  type PolicyRuleQuery,
  type PolicyTeams,
} from '@crowsnest/contracts';
import type { StoredRule } from '@crowsnest/entities';
import { AuditLog, Clock, type CommitWith } from '@crowsnest/platform';
import { retryOnConflict, VERSION_CONFLICT } from '@crowsnest/utils';
import { Injectable } from '@nestjs/common';
import { omit } from 'es-toolkit';
import * as z from 'zod';
import { assertMaintains, keepAdminFields } from '../domain/policy/maintainers';
import { buildRule, RuleSet, toLogRules } from '../domain/policy/rule-set';
import { RulesStore } from '../storage/rules.store';
import { PolicyPublisherJob } from './policy-publisher.job';
import { PolicySweepJob } from './policy-sweep.job';

/** A changed rule is applied to this many repositories before the response. The rest follow within seconds. */
const MAX_REPOS_BEFORE_RESPONSE = 200;

/** All of the rules for logs travel in one event. */
const MAX_LOG_RULES_BYTES = 250_000;

const cursors = new CursorCodec('rules', z.string());

@Injectable()
export class PolicyService {
  constructor(
    private readonly clock: Clock,
    private readonly store: RulesStore,
    private readonly audit: AuditLog,
    private readonly sweepJob: PolicySweepJob,
    private readonly publisherJob: PolicyPublisherJob,
  ) {}

  async get(scope: string): Promise<Policy> {
    const policy = (await this.store.getCurrent()).getPolicy(scope);
    const { autoResolve, trackJobs, readLogs, testArtifacts, allowReruns, team, priority, ignoreWorkflows } = policy;
    const expectRuns = policy.expectRuns.map(({ workflow, within }) => ({ workflow, within }));
    return {
      repo: scope,
      autoResolve,
      trackJobs,
      readLogs,
      testArtifacts,
      allowReruns,
      team,
      teamRule: policy.teamRule,
      derivedTeam: policy.derivedTeam,
      priority,
      ignoreWorkflows,
      expectRuns,
    };
  }

  async list({ repo: scope, limit, cursor }: PolicyRuleQuery): Promise<Page<PolicyRule>> {
    const after = cursors.decode(cursor) ?? '';
    const getSortKey = ({ repo }: PolicyRule): string => repo.toLowerCase();
    const found = (await this.store.getCurrent()).all
      .filter((rule) => getSortKey(rule) > after && isSameName(rule.repo, scope ?? rule.repo))
      .sort((a, b) => (getSortKey(a) < getSortKey(b) ? -1 : 1));
    return cursors.page(found.slice(0, limit + 1).map(presentRule), limit, getSortKey);
  }

  async listTeams(): Promise<PolicyTeams> {
    return { items: (await this.store.getCurrent()).listTeams() };
  }

  replace(scope: string, fields: PolicyFields, caller: Caller): Promise<Policy> {
    return this.change(scope, () => fields, caller);
  }

  patch(scope: string, fields: PolicyFields, caller: Caller): Promise<Policy> {
    return this.change(scope, (before) => ({ ...before, ...fields }), caller);
  }

  async delete(scope: string, caller: Caller): Promise<void> {
    await this.replace(scope, { allowReruns: null, readLogs: null, testArtifacts: null }, caller);
  }

  /** A rule that sets no field is deleted. */
  private async change(
    scope: string,
    getFields: (before: StoredRule | undefined) => PolicyFields,
    caller: Caller,
  ): Promise<Policy> {
    await retryOnConflict(async () => {
      const { rules, version } = await this.store.getWithVersion();
      const before = rules.findRule(scope);
      const changedAt = this.clock.now().toISOString();
      const isAdmin = caller.role === 'admin';
      const fields = isAdmin ? getFields(before) : keepAdminFields(rules, scope, getFields(before));
      const rule = buildRule({ repo: scope, updatedAt: changedAt, updatedBy: caller.login }, fields, before);
      const all = [...rules.all.filter((other) => other !== before), ...(rule ? [rule] : [])];
      if (!isAdmin) assertMaintains(caller, scope, rules, new RuleSet(all, rules.derivedTeams));
      if (rule && !before && rules.all.length >= LIMITS.policyRules) {
        throw new ApiError(
          'limit-reached',
          `There can be at most ${LIMITS.policyRules} rules. Use a pattern to cover many repositories with one rule.`,
        );
      }
      if (rule) assertLogRulesFit(all);
      const commit: CommitWith = (writes) => this.store.replace({ scope, changedAt }, rule, version, writes);
      return (await this.audit.record(caller, describeRuleChange(scope, before, rule), commit))
        ? undefined
        : VERSION_CONFLICT;
    });
    this.publisherJob.wake();
    this.sweepJob.wakeWhenSweepIsDue();
    await this.sweepJob.sweep(scope, MAX_REPOS_BEFORE_RESPONSE);
    return this.get(scope);
  }
}

function presentRule(rule: StoredRule): PolicyRule {
  return omit(rule, ['expectedSince', 'ignoredBy']);
}

/** Deleting a rule that does not exist changes nothing. */
function describeRuleChange(
  scope: string,
  before: StoredRule | undefined,
  after: StoredRule | undefined,
): AuditFields[] {
  if (!before && !after) return [];
  const toFields = (rule?: StoredRule): object | undefined =>
    rule && omit(presentRule(rule), ['repo', 'updatedAt', 'updatedBy']);
  return [
    {
      action: `policy.${getChangeVerb(before, after)}`,
      target: scope,
      before: toFields(before),
      after: toFields(after),
    },
  ];
}

function assertLogRulesFit(rules: readonly StoredRule[]): void {
  if (Buffer.byteLength(JSON.stringify(toLogRules(rules))) <= MAX_LOG_RULES_BYTES) return;
  throw new ApiError(
    'limit-reached',
    'The rules about reading logs, test artifacts and re-runs are over 250 KB together. Use a pattern to cover many repositories with one rule.',
  );
}
