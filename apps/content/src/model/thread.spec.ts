import { describe, expect, it } from 'vitest';
import { mergePull, withState } from './thread';

const cause = { actor: 'mona', now: '2026-12-01T09:30:00.000Z' };
const closing = { closed_at: cause.now, closed_by: 'mona' };
const issue = { issue_number: 1, status: 'open' };
const pull = { pr_number: 2, status: 'open', is_draft: false };

describe('withState', () => {
  it('closes an issue as completed, unless told why', () => {
    expect(withState(issue, { state: 'closed' }, cause)).toEqual({
      ...issue,
      ...closing,
      status: 'closed',
      state_reason: 'completed',
    });
    expect(withState(issue, { state: 'closed', state_reason: 'duplicate' }, cause).state_reason).toBe('duplicate');
  });

  it('changes only the reason of an issue that is closed already', () => {
    const closed = withState(issue, { state: 'closed' }, cause);
    const later = { actor: 'hubot', now: '2027-01-01T00:00:00.000Z' };
    expect(withState(closed, { state: 'closed' }, later)).toBe(closed);
    expect(withState(closed, { state_reason: 'not_planned' }, later)).toEqual({
      ...closed,
      state_reason: 'not_planned',
    });
  });

  it('gives no reason to an open issue, or to a pull request', () => {
    expect(withState(issue, { state_reason: 'completed' }, cause)).toBe(issue);
    expect(withState(withState(pull, { state: 'closed' }, cause), { state: 'open' }, cause)).toEqual(pull);
  });

  it('never reopens or unmerges what is merged', () => {
    const done = mergePull(pull, {}, cause);
    expect(withState(done, { state: 'closed' }, cause)).toBe(done);
    expect(() => withState(done, { state: 'open' }, cause)).toThrow('Validation Failed');
  });
});

describe('merged', () => {
  it('invents no SHA', () => {
    expect(mergePull({ ...pull, source_sha: 'abc123' }, { sha: 'ABC123' }, cause).merge_commit_sha).toBeUndefined();
  });

  it.each([
    [{ status: 'closed' }, {}, 'not mergeable'],
    [{ is_draft: true }, {}, 'still a draft'],
    [{ source_sha: 'abc123' }, { sha: 'def456' }, 'Head branch was modified'],
    [{}, { sha: 'def456' }, 'send merge_commit_sha'],
  ])('refuses %j with %j', (fields, request, reason) => {
    expect(() => mergePull({ ...pull, ...fields }, request, cause)).toThrow(reason);
  });
});
