import { describe, expect, it } from 'vitest';
import { buildSummary } from './summary';

const createdAt = '2026-12-01T09:30:00.000Z';
const about = (event, name, runUrl) => {
  const ticket = { id: name, repo: `acme/${name}`, redWorkflows: [] };
  return {
    createdAt,
    notice: { event, repo: ticket.repo, ticket, change: { [event === 'fixed' ? 'pass' : 'run']: { runUrl } } },
  };
};
const watch = (target, failingSince) => ({
  createdAt,
  notice: { event: 'watch', repo: target, watch: { target, failingSince } },
});
const many = (event) => Array.from({ length: 30 }, (_, number) => about(event, `repo-${number}`));

describe('a summary', () => {
  it('says what it counts', () => {
    expect(buildSummary(many('fixed'), '').headline).toBe('30 repositories are fixed');
  });

  it('does not count a repository as fixed unless a run passed', () => {
    const { notice } = about('fixed', 'api');
    const resolved = { createdAt, notice: { ...notice, change: { type: 'resolved', actor: 'mona' } } };
    expect(buildSummary([resolved, about('fixed', 'web')], '').headline).toBe(
      '1 repository no longer counts as red, 1 repository is fixed',
    );
  });

  it('does not bury a failing watch', () => {
    const all = [...many('broke'), watch('acme/*', '2026-12-01T09:15:00.000Z'), watch('tools/*', null)];
    const { headline, lines } = buildSummary(all, '');
    expect([headline, lines[0], lines.at(-1)]).toEqual([
      '30 repositories broke, 1 watch has failed, 1 watch works again',
      '• The watch on acme/* has failed for 15 min',
      'and 12 more',
    ]);
  });

  it('about one ticket links to that, and to its last run', () => {
    const all = [1, 2, 3, 4].map((number) => about('failure', 'api', `https://ci.example/${number}`));
    expect(buildSummary(all, '').links.map(({ url }) => url)).toEqual(['https://ci.example/4', '/tickets/api']);
  });
});
