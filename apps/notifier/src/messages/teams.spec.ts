import { expect, it } from 'vitest';
import { toPagerDutyBody } from './pagerduty';
import { toTeamsBody } from './teams';

const message = (fields) => ({
  ...{ tone: 'bad', headline: 'acme/api broke', lines: [] },
  ...{ links: [{ label: 'Open the ticket', url: 'https://crowsnest.example/tickets/1' }], ...fields },
});
const getRuns = (body) => body.attachments[0].content.body.flatMap(({ inlines }) => inlines);
const HUGE = Array(300).fill('漢"\\😀'.repeat(1_000));

it('puts log text in text runs, which Teams does not read as Markdown or as a date', () => {
  const logLines = ['**a** [b](https://example.com) <at>c</at>', '{{DATE(2026-01-01T00:00:00Z)}}'];
  expect(getRuns(toTeamsBody(message({ logLines }))).slice(1)).toMatchObject([
    { type: 'TextRun', fontType: 'Monospace', text: logLines[0] },
    { type: 'TextRun', text: '{\u200b{DATE(2026-01-01T00:00:00Z)}}' },
  ]);
});

it('cuts a card to the limit of Teams, and keeps its link', () => {
  const body = toTeamsBody(message({ headline: HUGE[0], lines: HUGE, logLines: HUGE }));
  expect(Buffer.byteLength(JSON.stringify(body))).toBeLessThanOrEqual(20_000);
  expect([getRuns(body).at(-1).text, body.attachments[0].content.actions.length]).toEqual(['…', 1]);
});

it("cuts an event to PagerDuty's limits", () => {
  const huge = message({ headline: HUGE[0], lines: HUGE, logLines: HUGE });
  const body = toPagerDutyBody('key', { action: 'trigger', key: 'a' }, { notice: { event: 'test' } }, huge);
  expect(Buffer.byteLength(body.payload.summary)).toBeLessThanOrEqual(1_024);
  expect(body.payload.summary).toMatch(/^漢.*…$/);
  expect(Buffer.byteLength(JSON.stringify(body))).toBeLessThan(512_000);
});
