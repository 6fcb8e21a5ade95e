import { describe, expect, it } from 'vitest';
import { failure, pass, withPolicy } from '../../testing/scenario';

const getTicket = (...commands) => withPolicy({ autoResolve: true }).given(...commands).state.ticket;
const linkTo = (host) => ({ runUrl: `https://${host}/acme/api/actions/runs/1` });
const onHost = (host) => ({ origin: host, ...linkTo(host) });

describe('one path on two hosts', () => {
  it('has a workflow for each, with its own numbers and links', () => {
    const [first, second] = [onHost('a.example'), onHost('b.example')];
    const ticket = getTicket(
      failure(12, first),
      pass(13, { ...second, runNumber: 900 }),
      failure(14, { ...first, runNumber: 13 }),
    );
    expect(ticket).toMatchObject({ status: 'open', occurrenceCount: 2, redWorkflows: [first] });
  });
});

describe('a red workflow of format 1, which has no origin', () => {
  const stored = failure(1, linkTo('a.example'));

  it('is cleared by a pass on its own host, and by no other', () => {
    expect([
      getTicket(stored, pass(2, onHost('a.example'))).status,
      getTicket(stored, pass(2, onHost('b.example'))).status,
    ]).toEqual(['done', 'open']);
  });

  it.each(['gitea-actions', 'forgejo-actions'])(
    'is cleared by a pass from %s if its runner was taken for GitHub',
    (source) => {
      expect(getTicket(stored, pass(2, { source, ...onHost('a.example') })).status).toBe('done');
      expect(getTicket(stored, pass(2, { source, ...onHost('b.example') })).status).toBe('open');
    },
  );

  it("is cleared by Forgejo's webhook if the same run had made a second red workflow", () => {
    const webhook = { source: 'forgejo-actions', workflowId: 'ci.yml', workflowName: 'ci.yml', via: 'forgejo-webhook' };
    const both = [stored, failure(1, { ...webhook, ...linkTo('a.example') })];
    expect(getTicket(...both, pass(2, { ...webhook, ...onHost('a.example') })).status).toBe('done');
  });
});
