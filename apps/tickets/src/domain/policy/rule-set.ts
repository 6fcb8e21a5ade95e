import {
  DEFAULT_PRIORITY,
  isPattern,
  matchesPattern,
  parseDuration,
  patternsOverlap,
  type LogPolicy,
  type PolicyFields,
  type PolicyTeams,
} from '@crowsnest/contracts';
import type { StoredRule } from '@crowsnest/entities';
import { atMostEntries, groupBy } from '@crowsnest/utils';
import { LRUCache } from 'lru-cache';
import { isDeepStrictEqual } from 'node:util';
import { DerivedTeams } from './derived-teams';
import type { RepoPolicy } from './policy';

/**
 * All policy rules at one moment. Each field of a policy comes from the most specific rule that sets it. If no rule sets
 * the team, the one that a watch has found applies.
 */
export class RuleSet {
  private readonly byScope: ReadonlyMap<string, StoredRule>;
  /** Most specific first. */
  private readonly patternRules: readonly { readonly pattern: string; readonly rule: StoredRule }[];
  private readonly policies = new LRUCache<string, RepoPolicy>(atMostEntries(20_000));
  private teams?: PolicyTeams['items'];
  private scopesByTeam?: ReadonlyMap<string | undefined, string[]>;

  constructor(
    readonly all: readonly StoredRule[],
    readonly derivedTeams = new DerivedTeams(),
  ) {
    this.byScope = new Map(all.map((rule) => [rule.repo.toLowerCase(), rule]));
    this.patternRules = [...this.byScope]
      .filter(([scope]) => isPattern(scope))
      .sort(([a], [b]) => compareSpecificity(a, b))
      .map(([pattern, rule]) => ({ pattern, rule }));
  }

  findRule(scope: string): StoredRule | undefined {
    return this.byScope.get(scope.toLowerCase());
  }

  /** `scope` is a repository's name, or a pattern that stands for the repositories with no more specific rule. */
  getPolicy(scope: string): RepoPolicy {
    const key = scope.toLowerCase();
    let policy = this.policies.get(key);
    if (!policy) this.policies.set(key, (policy = this.resolve(key)));
    return policy;
  }

  /** Like `getPolicy`, but the repository keeps its derived team while it is being renamed. */
  getRepoPolicy(name: string, aliases: readonly string[]): RepoPolicy {
    const policy = this.getPolicy(name);
    const watchedName = this.derivedTeams.findWatchedName(name, aliases);
    if (watchedName === undefined || watchedName === name) return policy;
    const derivedTeam = this.derivedTeams.find(watchedName);
    return { ...policy, derivedTeam, team: policy.teamRule === undefined ? (derivedTeam?.team ?? null) : policy.team };
  }

  /** Returns the teams that rules name, and the derived ones that no rule overrides. */
  listTeams(): PolicyTeams['items'] {
    return (this.teams ??= this.countTeams());
  }

  /** Returns names and patterns, in lower case, that together cover all of a team's repositories. */
  getTeamScopes(team: string): readonly string[] {
    this.scopesByTeam ??= groupBy([...this.byScope.keys(), ...this.derivedTeams.listRepos()], (scope) =>
      (this.byScope.get(scope)?.team ?? this.derivedTeams.find(scope)?.team)?.toLowerCase(),
    );
    return this.scopesByTeam.get(team.toLowerCase()) ?? [];
  }

  /** Returns every team that a repository in the scope could have, with null for none. It may name too many, never too few. */
  getTeams(scope: string): (string | null)[] {
    const key = scope.toLowerCase();
    const teams: (string | null)[] = [];
    for (const { repo, team } of this.listMostSpecificFirst()) {
      if (team === undefined || !patternsOverlap(repo, key)) continue;
      teams.push(team);
      // A rule that covers the whole scope hides all less specific ones.
      if (matchesPattern(repo.toLowerCase(), key)) return teams;
    }
    // A pattern has no derived team, because it also matches repositories that do not exist yet.
    return [...teams, this.derivedTeams.find(key)?.team ?? null];
  }

  /** Returns the rules that the diagnosis service needs, the most specific first. */
  getLogRules(): LogPolicy['rules'] {
    return toLogRules(this.listMostSpecificFirst());
  }

  private countTeams(): PolicyTeams['items'] {
    const teams = new Map<string, PolicyTeams['items'][number]>();
    const count = (name: string, field: 'ruleCount' | 'derivedCount'): void => {
      const team = teams.get(name.toLowerCase()) ?? { name, ruleCount: 0 };
      teams.set(name.toLowerCase(), { ...team, [field]: (team[field] ?? 0) + 1 });
    };
    for (const { team } of this.all) if (team) count(team, 'ruleCount');
    for (const repo of this.derivedTeams.listRepos()) {
      const { team, teamRule } = this.getPolicy(repo);
      if (team && teamRule === undefined) count(team, 'derivedCount');
    }
    return [...teams.values()];
  }

  private listMostSpecificFirst(): StoredRule[] {
    return [...this.all.filter(({ repo }) => !isPattern(repo)), ...this.patternRules.map(({ rule }) => rule)];
  }

  private resolve(key: string): RepoPolicy {
    const matching = this.patternRules.filter(({ pattern }) => matchesPattern(pattern, key)).map(({ rule }) => rule);
    const findRuleWith = (field: keyof StoredRule): StoredRule | undefined =>
      [this.byScope.get(key), ...matching].find((rule) => rule?.[field] !== undefined);
    const { expectRuns = [], expectedSince = {} } = findRuleWith('expectRuns') ?? {};
    const sinceByWorkflow = new Map(Object.entries(expectedSince));
    const ignoreRule = findRuleWith('ignoreWorkflows');
    const teamRule = findRuleWith('team');
    const derivedTeam = this.derivedTeams.find(key);
    return {
      autoResolve: findRuleWith('autoResolve')?.autoResolve ?? false,
      trackJobs: findRuleWith('trackJobs')?.trackJobs ?? true,
      readLogs: findRuleWith('readLogs')?.readLogs ?? true,
      testArtifacts: findRuleWith('testArtifacts')?.testArtifacts ?? [],
      allowReruns: findRuleWith('allowReruns')?.allowReruns ?? false,
      team: teamRule?.team ?? derivedTeam?.team ?? null,
      teamRule: teamRule?.repo,
      derivedTeam,
      priority: findRuleWith('priority')?.priority ?? DEFAULT_PRIORITY,
      ignoreWorkflows: ignoreRule?.ignoreWorkflows ?? [],
      ignoredBy: ignoreRule?.ignoredBy ?? ignoreRule?.updatedBy ?? null,
      expectRuns: expectRuns.map(({ workflow, within }) => ({
        workflow,
        within,
        withinMs: 1000 * (parseDuration(within) ?? 0),
        since: sinceByWorkflow.get(workflow.toLowerCase()),
      })),
    };
  }
}

export function toLogRules(rules: readonly StoredRule[]): LogPolicy['rules'] {
  return rules
    .filter(({ readLogs, testArtifacts, allowReruns }) => (readLogs ?? testArtifacts ?? allowReruns) !== undefined)
    .map(({ repo, readLogs, testArtifacts, allowReruns }) => ({ repo, readLogs, testArtifacts, allowReruns }));
}

/** Returns the rule that replaces `previous`, or nothing if it would set no field. */
export function buildRule(
  header: Pick<StoredRule, 'repo' | 'updatedAt' | 'updatedBy'>,
  {
    autoResolve,
    trackJobs,
    readLogs,
    testArtifacts,
    allowReruns,
    team,
    priority,
    ignoreWorkflows,
    expectRuns,
  }: PolicyFields,
  previous: StoredRule | undefined,
): StoredRule | undefined {
  const fields = {
    autoResolve: autoResolve ?? undefined,
    trackJobs: trackJobs ?? undefined,
    readLogs: readLogs ?? undefined,
    testArtifacts: testArtifacts ?? undefined,
    allowReruns: allowReruns ?? undefined,
    team: team ?? undefined,
    priority: priority ?? undefined,
    ignoreWorkflows: ignoreWorkflows ?? undefined,
    expectRuns: expectRuns ?? undefined,
  };
  if (Object.values(fields).every((value) => value === undefined)) return undefined;

  const previousSince = new Map(Object.entries(previous?.expectedSince ?? {}));
  const namedWorkflows = isPattern(header.repo)
    ? []
    : (expectRuns ?? []).map(({ workflow }) => workflow.toLowerCase()).filter((name) => !isPattern(name));
  const expectedSince = Object.fromEntries(
    namedWorkflows.map((name) => [name, previousSince.get(name) ?? header.updatedAt]),
  );
  const keepsIgnores =
    previous && fields.ignoreWorkflows && isDeepStrictEqual(previous.ignoreWorkflows, fields.ignoreWorkflows);
  const ignoredBy = keepsIgnores ? (previous.ignoredBy ?? previous.updatedBy) : undefined;
  return { ...header, ...fields, expectedSince, ignoredBy };
}

/** Prefers more literal characters, then a later first wildcard, then fewer wildcards. */
function compareSpecificity(a: string, b: string): number {
  const countLiterals = (pattern: string): number => pattern.replaceAll('*', '').length;
  return (
    countLiterals(b) - countLiterals(a) || b.indexOf('*') - a.indexOf('*') || a.length - b.length || (a < b ? -1 : 1)
  );
}
