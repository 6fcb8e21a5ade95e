import { describe, expect, it } from 'vitest';
import { at } from '../../testing/scenario';
import { buildRule, RuleSet } from './rule-set';

const header = (repo, minute = 0) => ({ repo, updatedAt: at(minute), updatedBy: 'mona' });

describe('RuleSet', () => {
  const rules = new RuleSet([
    { ...header('*'), autoResolve: true, team: 'everyone' },
    { ...header('acme/*'), team: 'acme' },
    { ...header('acme/web-*'), team: 'web' },
    { ...header('Acme/Web-Shop'), autoResolve: false },
  ]);

  it.each([
    ['other/api', { autoResolve: true, team: 'everyone' }],
    ['acme/api', { autoResolve: true, team: 'acme' }],
    ['acme/web-shop', { autoResolve: false, team: 'web' }],
  ])('takes each field for %s from the most specific rule that sets it', (repo, policy) => {
    expect(rules.getPolicy(repo)).toMatchObject(policy);
  });
});

describe('buildRule', () => {
  const expecting = (...workflows) => ({ expectRuns: workflows.map((workflow) => ({ workflow, within: '1h' })) });

  it('returns no rule if no field is set', () => {
    expect(buildRule(header('acme/api'), { team: null }, undefined)).toBeUndefined();
  });

  it('remembers since when each named workflow has been expected', () => {
    const first = buildRule(header('acme/api', 1), expecting('Nightly'), undefined);
    const second = buildRule(header('acme/api', 2), expecting('Nightly', 'Weekly', 'Deploy *'), first);
    expect(second.expectedSince).toEqual({ nightly: at(1), weekly: at(2) });
  });

  it('does not expect a workflow of every repository that a pattern matches', () => {
    expect(buildRule(header('acme/*'), expecting('Nightly'), undefined).expectedSince).toEqual({});
  });
});
