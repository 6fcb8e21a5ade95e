import { describe, expect, it } from 'vitest';
import { buildMessage } from './message';

const createdAt = '2026-12-11T09:30:00.000Z';

function getText(event, change, fields) {
  const ticket = { id: '1', repo: 'acme/api', status: 'done', createdAt, redWorkflows: [], ...fields };
  const { headline, lines } = buildMessage({ createdAt, notice: { event, repo: ticket.repo, ticket, change } }, '');
  return [headline, ...lines];
}

describe('a `fixed` message', () => {
  const unfixed = (reason, by, workflows = ['CI']) => ({ unfixed: { reason, by, workflows } });

  it.each([
    [{ type: 'resolved', reason: 'passing', pass: { workflowName: 'CI' } }, 'acme/api is fixed', 'CI passes again.'],
    [
      { type: 'resolved', actor: 'mona', ...unfixed('resolved', 'mona') },
      'acme/api was resolved by mona',
      'mona resolved the ticket. The last run of CI failed.',
    ],
    [
      { type: 'passing', ...unfixed('ignored', 'mona', ['CI', 'Lint']) },
      'acme/api: mona ignored CI, Lint',
      'mona ignored CI and Lint. Their last runs failed.',
    ],
    [
      { type: 'passing', ...unfixed('removed', null) },
      'acme/api no longer counts as red',
      'CI can no longer run. Its last run failed.',
    ],
    [
      { type: 'resolved', reason: 'retired' },
      'acme/api no longer counts as red',
      'The repository was archived or deleted.',
    ],
  ])('for %j says "%s"', (change, ...text) => {
    expect(getText('fixed', change)).toEqual(text);
  });
});

describe('a `broke` message', () => {
  const redWorkflows = [
    { workflowName: 'CI', note: 'backend has not run since it failed' },
    { workflowName: 'Deploy' },
  ];

  it('names the workflow that has just failed, and not the one that was red already', () => {
    expect(getText('broke', { run: { workflowName: 'Deploy' } }, { redWorkflows })).toEqual(['acme/api broke: Deploy']);
  });

  it("names GitLab if a watch has restored GitLab's verdict", () => {
    const ticket = { redWorkflows: [{ source: 'gitlab-ci', workflowName: 'main (push)' }] };
    expect(getText('broke', { type: 'reopened', via: 'watch', actor: null }, ticket)[1]).toBe(
      'GitLab shows it as red.',
    );
  });

  it("blames nobody if a watch has restored GitHub's verdict", () => {
    expect(getText('broke', { type: 'reopened', via: 'watch', actor: null }, { redWorkflows }).slice(1)).toEqual([
      'GitHub shows it as red.',
      'backend has not run since it failed.',
    ]);
  });
});

describe('a reminder', () => {
  it('says "at least" if the start of the streak is unknown', () => {
    const fields = {
      redSince: '2026-12-01T09:30:00.000Z',
      redWorkflows: [{ workflowName: 'CI', isStartUnknown: true }],
    };
    expect(getText('reminder', undefined, fields)[1]).toBe('Red for at least 10 d: CI');
  });
});
