import { TOPICS } from '@crowsnest/contracts';
import {
  Cleanup,
  createOctokit,
  createRepo,
  createTestUser,
  eventually,
  getStatus,
  parseRecords,
  recordTopic,
  uniqueName,
} from '@crowsnest/testing';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import fc from 'fast-check';
import { AllServicesFixture } from './all-services-fixture';

const cleanup = new Cleanup();
const INCIDENTS = { owner: 'crowsnest', repo: 'incidents' };
let fixture, api, mona, hubot, ticketEvents, contentEvents;
beforeAll(async () => {
  ({ api } = fixture = await AllServicesFixture.open(cleanup, ['ingest', 'tickets', 'content'], {
    CROWSNEST_PUBLIC_URL: '',
  }));
  [mona, hubot] = [await createTestUser(api), await createTestUser(api)];
  [ticketEvents, contentEvents] = [TOPICS.ticketEvents, TOPICS.contentEvents].map((topic) =>
    recordTopic(fixture.host.bus, topic, cleanup),
  );
});
afterAll(() => cleanup.run());

async function incident(fields) {
  const repo = `${uniqueName('org')}/api`;
  await api.report({ repo, status: 'failure', ...fields });
  const { id, discussion } = await api.waitForDiscussedTicket(repo);
  const issue = { ...INCIDENTS, issue_number: discussion.number };
  const both = async () => {
    const [{ status, assignee }, { data }] = [
      (await api.get(`/api/v1/tickets/${id}`)).body,
      await mona.issues.get(issue),
    ];
    return [
      [status, assignee],
      [data.state === 'open' ? 'open' : 'done', data.assignees.map(({ login }) => login).join() || null],
    ];
  };
  return {
    ...{ repo, id, issue, both },
    patch: (body) => api.send('PATCH', `/api/v1/tickets/${id}`, body),
    edit: (body) => mona.issues.update({ ...issue, ...body }),
    become: (...state) => eventually(async () => expect(await both()).toEqual([state, state])),
    comments: async () => (await mona.issues.listComments(issue)).data.map(({ body }) => body),
  };
}

describe("a ticket's discussion", () => {
  it('is opened and kept in step by records without headers, as an earlier release published them', async () => {
    const { bus } = fixture.host;
    const publish = bus.publish.bind(bus);
    bus.publish = (topic, messages) =>
      publish(
        topic,
        messages.map(({ key, value }) => ({ key, value })),
      );
    try {
      const { repo, edit, become } = await incident();
      await edit({ state: 'closed' });
      await become('done', null);
      await api.report({ repo, status: 'failure' });
      await become('open', null);
    } finally {
      bus.publish = publish;
    }
  });

  it('stays open when a merged pull request says that it fixes it, since no run has passed', async () => {
    const { issue, both } = await incident();
    const repo = await createRepo(mona);
    await mona.issues.create({ ...repo, title: 'Ordinary' });
    const body = `Fixes #1, fixes crowsnest/incidents#${issue.issue_number}`;
    await mona.pulls.create({ ...repo, title: 'Fix', head: 'fix', body });
    await mona.pulls.merge({ ...repo, pull_number: 2 });
    expect((await mona.issues.get({ ...repo, issue_number: 1 })).data.state).toBe('closed');
    expect((await both()).map(([status]) => status)).toEqual(['open', 'open']);
  });

  it('follows the ticket, with one comment for each episode', async () => {
    const { repo, patch, become, comments } = await incident({
      workflowName: '`@all` *CI*',
      commit: 'release 1.0🚀',
      message: '```\n<script>',
    });
    const newcomer = uniqueName('new');
    await api.post('/api/v1/users', { login: newcomer });
    await patch({ status: 'done', assignee: newcomer });
    await become('done', newcomer);
    await api.report([1, 2, 3].map(() => ({ repo, status: 'failure' })));
    await become('open', newcomer);
    await api.waitForTicket(repo, 4);
    await patch({ assignee: null });
    await become('open', null);
    expect(await comments()).toEqual([
      '**Episode 1.** `` `@all` *CI* `` failed at `release 1.0🚀`.\n\n````text\n```\n<script>\n````',
      '**Episode 2.** A workflow failed.',
    ]);
  });

  it('changes the ticket, whose one assignee is whoever was added last', async () => {
    const { id, issue, edit, become } = await incident();
    await edit({ state: 'closed', state_reason: 'not_planned', assignees: [mona.login] });
    await become('done', mona.login);
    expect((await mona.issues.get(issue)).data.state_reason).toBe('not_planned');
    await hubot.issues.addAssignees({ ...issue, assignees: [hubot.login] });
    await edit({ state: 'open' });
    await become('open', hubot.login);
    expect((await api.all(`/api/v1/tickets/${id}/history`))[0]).toMatchObject({
      type: 'reopened',
      actor: mona.login,
      via: 'discussion',
    });
  });

  it('rejects an assignee whom the ticket would reject', async () => {
    const { edit } = await incident();
    const [producer, deleted] = [uniqueName('ci'), uniqueName('gone')];
    await api.createUser(producer, 'producer');
    await (await api.createUser(deleted)).get('/api/v3/user');
    await api.send('DELETE', `/api/v1/users/${deleted}`);
    for (const login of [producer, deleted])
      await expect(edit({ assignees: [login] })).rejects.toMatchObject({ status: 422 });
  });

  it('does not close the ticket over a failure that came after the edit', async () => {
    const { repo, id, edit, become } = await incident();
    await edit({ state: 'closed' });
    await become('done', null);
    await api.report({ repo, status: 'failure' });
    await become('open', null);
    // As if tickets had been down, and read the failure first.
    const closing = parseRecords(contentEvents).find(
      ({ data }) => data.discussion?.ticketId === id && data.discussion.request,
    );
    const subjectsequence = closing.subjectsequence + 1;
    const value = Buffer.from(JSON.stringify({ ...closing, subjectsequence }));
    await fixture.host.bus.publish(TOPICS.contentEvents, [{ key: closing.subject, value }]);
    const answer = await eventually(() => {
      const found = parseRecords(ticketEvents).find(
        ({ subject, data }) => subject === id && data.change.answers === subjectsequence,
      );
      expect(found).toBeDefined();
      return found;
    });
    expect(answer.data.ticket).toMatchObject({ status: 'open', episode: { number: 2 } });
  });

  it('is closed again if its ticket cannot be reopened, and follows a rename', async () => {
    const repoId = uniqueName('id');
    const gone = await incident({ repoId });
    const successor = await incident();
    await api.report({ repo: successor.repo, repoId, status: 'failure' });
    await gone.become('done', null);
    await gone.edit({ state: 'open' });
    await gone.become('done', null);
    await api.report({ repo: `${successor.repo}-2`, repoId, status: 'failure' });
    await eventually(async () =>
      expect((await mona.issues.get(successor.issue)).data.title).toBe(`${successor.repo}-2 workflow failing`),
    );
  });

  it('can be neither deleted nor renamed, like its repository, even by an admin', async () => {
    const { issue } = await incident();
    const admin = createOctokit(api);
    const attempts = [
      admin.repos.delete(INCIDENTS),
      admin.repos.update({ ...INCIDENTS, name: 'other' }),
      admin.repos.update({ ...INCIDENTS, private: true }),
      admin.repos.update({ ...INCIDENTS, archived: true }),
      admin.repos.transfer({ ...INCIDENTS, new_owner: 'admin' }),
      admin.issues.update({ ...issue, title: 'Other' }),
      admin.request('DELETE /repos/{owner}/{repo}/issues/{issue_number}', issue),
    ];
    expect(await Promise.all(attempts.map(getStatus))).toEqual(attempts.map(() => 403));
    const ownRepo = await createRepo(mona);
    const misuses = [
      mona.issues.update({ ...issue, assignees: ['crowsnest'] }),
      mona.repos.transfer({ ...ownRepo, new_owner: 'crowsnest' }),
    ];
    expect(await Promise.all(misuses.map(getStatus))).toEqual([422, 422]);
    expect((await mona.issues.addLabels({ ...issue, labels: ['flaky'] })).status).toBe(200);
  });

  it('changes nothing when events come again, or are of a newer kind', async () => {
    const { id, patch, edit, become, comments } = await incident();
    await edit({ state: 'closed' });
    await become('done', null);
    await patch({ status: 'open' });
    await become('open', null);
    const { bus } = fixture.host;
    const about = (records) => records.filter(({ value }) => value.includes(id));
    await eventually(() =>
      expect(about(ticketEvents).some(({ value }) => value.includes('ticket.reopened'))).toBe(true),
    );
    const newer = {
      key: id,
      value: Buffer.from(
        JSON.stringify({
          ...parseRecords(about(ticketEvents))[0],
          type: 'crowsnest.ticket.teleported.v1',
          subjectsequence: 99,
          data: {},
        }),
      ),
    };
    await Promise.all([
      bus.publish(TOPICS.ticketEvents, [...about(ticketEvents), newer]),
      bus.publish(TOPICS.contentEvents, about(contentEvents)),
    ]);
    await edit({ assignees: [mona.login] });
    await become('open', mona.login);
    expect([(await comments()).length, await api.all('/api/v1/dead-letters')]).toEqual([1, []]);
  });

  it('converges with its ticket after concurrent edits, and then emits no more events', async () => {
    const { repo, id, patch, edit, both } = await incident();
    const people = [null, mona.login, hubot.login];
    const change = fc.record({ isOpen: fc.boolean(), who: fc.nat(2) }, { requiredKeys: [] });
    let requests = 0;
    for (const [ofTicket, ofIssue, fails] of fc.sample(fc.tuple(change, change, fc.boolean()), {
      seed: 20_261_226,
      numRuns: 60,
    })) {
      const toState = ({ isOpen }, closed) => (isOpen === undefined ? undefined : isOpen ? 'open' : closed);
      await Promise.all([
        patch({ status: toState(ofTicket, 'done'), assignee: people[ofTicket.who] }),
        edit({ state: toState(ofIssue, 'closed'), assignee: people[ofIssue.who] }),
        fails && api.report({ repo, status: 'failure' }),
      ]);
    }
    await api.waitUntilApplied(repo);
    const distinct = (records) => [
      ...new Map(
        parseRecords(records.filter(({ value }) => value.includes(id))).map((event) => [event.id, event.data]),
      ).values(),
    ];
    await eventually(async () => {
      // An event of the issue following its ticket has the id too, in a link, but no `discussion`.
      const asked = distinct(contentEvents).filter(({ discussion }) => discussion?.request);
      requests = asked.length;
      expect(asked.map(({ actor }) => actor)).toEqual(asked.map(() => mona.login));
      expect(distinct(ticketEvents).filter(({ change }) => change.answers)).toHaveLength(requests);
      const [ticket, issue] = await both();
      expect(issue).toEqual(ticket);
    });
    expect(requests).toBeGreaterThan(20);

    // Another ticket's round trip passes through the same consumers, and this ticket must not change meanwhile.
    const quiet = await eventually(async () => {
      const before = [(await api.waitForTicket(repo)).version, await both()];
      const other = await incident();
      await other.edit({ state: 'closed' });
      await other.become('done', null);
      expect([(await api.waitForTicket(repo)).version, await both()]).toEqual(before);
      return before[1];
    });
    expect(quiet[0]).toEqual(quiet[1]);
  });
});
