import { describe, expect, it } from 'vitest';
import { findCodeownersTeam, findGroupTeam, findPropertyTeam, findTopicTeam } from './team-sources';

describe('the team in CODEOWNERS', () => {
  it.each([
    ['* @acme/web', 'web'],
    ['\ufeff*\t@acme/web\r\n/docs/ @acme/writers\r\n', 'web'],
    ['* @acme/old\n*.js @acme/js\n  * @acme/new # since May', 'new'],
    ['* @mona mona@acme.example @acme/web @acme/ops', 'web'],
    ['* @acme/old\n/** @acme/new', 'new'],
    ['* @acme/web\n/* @acme/root-files', 'web'],
    ['* @acme/web\n# * @acme/old', 'web'],
    ['* @acme/old\n* @mona', null],
    ['* @acme/old\n*', null],
    ['* @mona # @acme/web', null],
    ['', null],
  ])('%j is %s', (text, team) => expect(findCodeownersTeam(text)).toBe(team));
});

describe('the team of a topic', () => {
  it.each([
    ['team-', ['go', 'team-web', 'team-data'], 'data'],
    ['team', ['team-web'], 'web'],
    ['team-', ['Team-Web'], 'Web'],
    ['team-', ['team-', 'my-team-web'], null],
  ])('with the prefix %s among %j is %s', (prefix, topics, team) => expect(findTopicTeam(prefix, topics)).toBe(team));
});

describe('the team of a custom property', () => {
  it.each([
    [{ Team: ' Payments ' }, 'Payments'],
    [{ team: ['web', 'data'] }, 'web'],
    [{ team: null }, null],
    [{ team: [] }, null],
    [{ team: '@none' }, null],
    [{ team: 'x'.repeat(101) }, null],
    [{ owner: 'web' }, null],
  ])('in %j is %s', (properties, team) => expect(findPropertyTeam('team', properties)).toBe(team));
});

describe('the team of a group', () => {
  it.each([
    ['gitlab:acme/*', 'acme/payments/backend/api', 'payments'],
    ['gitlab:acme/*', 'acme/api', 'acme'],
    ['gitlab:acme/payments/*', 'acme/payments/backend/api', 'backend'],
    ['gitlab:acme/payments/*', 'acme/payments/api', 'payments'],
    ['gitlab:acme/payments/api', 'acme/payments/api', 'payments'],
    ['acme/*', 'acme/api', 'acme'],
  ])('under %s for %s is %s', (target, path, team) => expect(findGroupTeam(target, path)).toBe(team));
});
