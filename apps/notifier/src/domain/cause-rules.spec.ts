import { MINUTE_MS } from '@crowsnest/utils';
import { describe, expect, it } from 'vitest';
import { range } from 'es-toolkit/math';
import { buildMessage } from '../messages/message';
import { decideCauseMessages, NO_MESSAGES } from './cause-rules';

const at = (minute) => new Date(Date.UTC(2026, 0, 1, 9, 12) + minute * MINUTE_MS).toISOString();
const CAUSE = {
  id: 'cause-1',
  createdAt: at(0),
  title: 'The action acme/setup-toolchain@v3 fails',
  signature: 'action:acme/setup-toolchain@v3',
  firstFailure: { at: at(0), headline: 'No such toolchain' },
};
const repos = (count, fields) =>
  range(count).map((index) => ({
    repo: `acme/r${index}`,
    team: index % 2 ? 'web' : 'data',
    priority: 'normal',
    status: 'red',
    isSnoozed: false,
    ...fields,
  }));

/** Each step is a minute and the cause's repositories at that time. Returns the messages. */
function tell(fields, ...steps) {
  const channel = {
    id: 'one',
    createdAt: at(-1),
    kind: 'slack',
    isEnabled: true,
    events: ['broke', 'fixed'],
    remindAfter: '24h',
    ...fields,
  };
  let state = NO_MESSAGES;
  return steps.flatMap(([minute, members], index) => {
    const cause = {
      ...CAUSE,
      repoCount: members.length,
      status: members.some(({ status }) => status === 'red') ? 'open' : 'done',
    };
    const { messages, notifications } = decideCauseMessages(
      state,
      { sequence: index + 1, cause },
      members,
      [channel],
      at(minute),
    );
    state = messages;
    return notifications.map(({ notice }) => buildMessage({ notice, createdAt: at(minute) }, ''));
  });
}
const headlines = (...input) => tell(...input).map(({ headline }) => headline);
const recovered = (count) => repos(count, { status: 'recovered' });
const SINCE = 'in acme/setup-toolchain@v3 since 09:12 UTC';

describe('a channel', () => {
  it('hears of a cause once, seldom as it grows, and once at its end', () => {
    const growth = range(1, 58).map((minute) => [minute, repos(3 + minute)]);
    expect(headlines({}, [0, repos(3)], ...growth, [70, recovered(60)], [80, recovered(60)])).toEqual([
      `3 repositories fail ${SINCE}`,
      `Update: 18 repositories fail ${SINCE}`,
      `Update: 48 repositories fail ${SINCE}`,
      '60 repositories have recovered: The action acme/setup-toolchain@v3 fails',
    ]);
  });

  it('hears only of its own repositories', () => {
    expect(tell({ teams: ['WEB'] }, [0, repos(5)])).toMatchObject([
      {
        headline: `2 repositories fail ${SINCE}`,
        lines: ['No such toolchain', 'acme/r1, acme/r3', 'In all, it has hit 5 repositories.', 'Teams: web'],
      },
    ]);
    for (const filter of [{ teams: ['ops'] }, { repos: ['other/*'] }, { priorities: ['critical'] }]) {
      expect(tell(filter, [0, repos(5)], [9, recovered(5)])).toEqual([]);
    }
  });

  it('hears that its own repositories have recovered, even while others are red', () => {
    const [first, second] = repos(2);
    const [, closing] = tell(
      { teams: ['web'] },
      [0, [first, second]],
      [5, [first, { ...second, status: 'recovered' }]],
    );
    expect(closing).toMatchObject({
      headline: expect.stringMatching(/^1 repository has recovered/),
      lines: expect.arrayContaining(['Other repositories are still red for it.']),
    });
  });

  it('hears that the outage is back, although one repository kept the cause open all along', () => {
    const [dormant] = repos(1);
    const steps = [
      [0, repos(5)],
      [5, [dormant, ...recovered(5).slice(1)]],
      [600, [dormant, ...repos(5, { failedAgainAt: at(599) }).slice(1)]],
    ];
    expect(headlines({}, ...steps, [900, steps[2][1]])).toEqual([
      `5 repositories fail ${SINCE}`,
      `Update: 5 repositories fail ${SINCE}`,
    ]);
  });

  it('is not told of a recovery unless every repository has passed', () => {
    const [first, second, third] = recovered(3);
    const [, closing] = tell(
      {},
      [0, repos(3)],
      [9, [first, { ...second, status: 'other' }, { ...third, status: 'resolved' }]],
    );
    expect(closing).toMatchObject({
      tone: 'plain',
      headline: expect.stringMatching(/^No repository is red for this any more/),
    });
    expect(closing.lines.slice(0, 2)).toEqual([
      '1 recovered, 1 red for another reason, 1 resolved without a passing run',
      'Still red: acme/r1',
    ]);
  });

  it('hears of a cause that was over at once, even if it takes only breaks', () => {
    expect(tell({ events: ['broke'] }, [0, recovered(3)], [1, recovered(3)])).toHaveLength(1);
    expect(tell({ events: ['broke'] }, [0, repos(3)], [1, recovered(3)])).toHaveLength(1);
  });

  it('is reminded of a cause in place of its tickets, unless they are snoozed', () => {
    const reminders = { events: ['reminder'], remindAfter: '1h' };
    expect(headlines(reminders, [0, repos(3)], [59, repos(3)], [60, repos(3)])).toEqual([
      `Reminder: 3 repositories fail ${SINCE}`,
    ]);
    expect(tell(reminders, [0, repos(3)], [60, repos(3, { isSnoozed: true })])).toEqual([]);
  });

  it.each([
    [{ kind: 'webhook' }, 0],
    [{ kind: 'webhook', events: ['cause'] }, 2],
    [{ kind: 'webhook', groupByCause: true }, 2],
    [{ kind: 'email' }, 2],
    [{ groupByCause: false }, 0],
    [{ isEnabled: false }, 0],
  ])('with %j gets %i messages', (fields, count) => {
    expect(tell(fields, [0, repos(3)], [1, recovered(3)])).toHaveLength(count);
  });
});
