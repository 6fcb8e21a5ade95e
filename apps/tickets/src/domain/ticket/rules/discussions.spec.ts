import { describe, expect, it } from 'vitest';
import { at, failure, given, pass, timer, withPolicy } from '../../../testing/scenario';

const discussion = { repo: 'crowsnest/incidents', number: 7 };
const sync = (minute, request) => ({
  type: 'syncDiscussion',
  discussion,
  request,
  cause: { at: at(minute), actor: 'mona', via: 'discussion' },
});

describe("a ticket's discussion", () => {
  it('is linked once, without a new version of the ticket', () => {
    const { state, events } = given(failure(1)).when(sync(2));
    expect(events).toEqual([{ type: 'discussionLinked' }]);
    expect(state.ticket).toMatchObject({ discussion, version: 1 });
    expect(given(failure(1), sync(2)).when(sync(3)).events).toEqual([]);
  });

  it('assigns and resolves the ticket on request, and is then answered', () => {
    const { entries } = given(failure(1)).when(sync(2, { sequence: 4, assignee: 'mona', status: 'done' }));
    expect(entries).toMatchObject([{ type: 'assigned' }, { type: 'resolved' }, { type: 'updated', answers: 4 }]);
  });

  it('has no effect when a request is delivered again', () => {
    const request = sync(2, { sequence: 4, status: 'done' });
    expect(given(failure(1), request, failure(3)).when(request).events).toEqual([]);
  });

  it('cannot resolve a failure that came after the request, but is still answered', () => {
    const { state, entries } = given(failure(1), failure(3)).when(sync(2, { sequence: 4, status: 'done' }));
    expect(state.ticket.status).toBe('open');
    expect(entries).toMatchObject([{ type: 'updated', answers: 4 }]);
  });

  it('cannot resolve a run that was missed after the request', () => {
    const silent = withPolicy({ expectRuns: [{ workflow: 'CI', within: '1h' }] }).given(failure(1), pass(2), timer(70));
    expect(silent.when(sync(3, { sequence: 4, status: 'done' })).state.ticket.status).toBe('open');
  });
});
