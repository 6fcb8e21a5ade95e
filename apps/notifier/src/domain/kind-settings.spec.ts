import { expect, it } from 'vitest';
import { applyKindSettings, getInitialUrl } from './kind-settings';
import { assertChangeAllowed } from './maintainers';

const channel = { kind: 'pagerduty', url: getInitialUrl('pagerduty', undefined), events: ['broke'], teams: ['web'] };

it("applies the maintainers' list of hosts to PagerDuty's default URL", () => {
  const create = (hosts) => () =>
    assertChangeAllowed({ role: 'member', maintains: ['web'] }, { ...channel, url: '' }, channel, hosts);
  expect(create(['hooks.slack.com'])).toThrow('CROWSNEST_TEAM_CHANNEL_HOSTS');
  expect(create(['events.pagerduty.com'])).not.toThrow();
});

it('refuses a key that PagerDuty cannot have issued', () => {
  expect(() => applyKindSettings(channel, { routingKey: 'a'.repeat(20) })).toThrow('32 characters');
  expect(applyKindSettings(channel, { routingKey: 'a'.repeat(32) }).routingKey).toHaveLength(32);
});
