import { countRepos } from '@crowsnest/contracts';
import type { ReactNode } from 'react';
import { Link } from 'wouter';
import { useAction } from '../api/actions';
import { call } from '../api/client';
import { useGet } from '../api/queries';
import { useSession } from '../api/session';
import { ActionButton } from '../ui/action-button';
import { Checkbox } from '../ui/fields';
import { ForMembers } from '../ui/for-members';
import { Page, Panel } from '../ui/page';
import { QueryView } from '../ui/query-states';
import { State } from '../ui/state';
import { Copyable } from '../ui/text';
import { WatchForm } from './watch-form';
import { WatchProgress } from './watch-progress';
import { makeProducerToken, WebhookSetup } from './webhook-setup';

const POLL_INTERVAL_MS = 2_000;

export default function StartPage(): ReactNode {
  const { isAdmin } = useSession();
  return (
    <Page
      title="Connect your CI"
      subtitle="Failures become one ticket per repository. Any one of these ways is enough."
    >
      <FirstEventStatus />
      <div className="columns">
        <Panel
          title="Watch an organization"
          note="Crowsnest polls GitHub Actions or GitLab CI, so it works from a laptop."
        >
          <div className="stack">
            {isAdmin ? <WatchForm /> : <p className="hint">An admin can add a watch, here or with this command.</p>}
            <WatchProgress refetchIntervalMs={POLL_INTERVAL_MS} />
            <Copyable label="the command" text="crowsnest watch YOUR-ORGANIZATION" />
          </div>
        </Panel>
        <Panel title="Add a webhook" note="Each run is reported as soon as it finishes.">
          <WebhookSetup />
        </Panel>
      </div>
      <Panel title="Send an event" note="From any system that can run curl.">
        <SendEvent />
      </Panel>
      <Panel title="When a workflow passes again">
        <AutoResolve />
      </Panel>
    </Page>
  );
}

function FirstEventStatus(): ReactNode {
  // This polls, because a first successful run creates no ticket and so no event.
  const coverage = useGet('/api/v1/coverage', { refetchIntervalMs: POLL_INTERVAL_MS });
  return (
    <QueryView query={coverage}>
      {({ repositories }) => (
        <div className="notice" role="status">
          <span className="grow">
            {repositories === 0 ? (
              <State tone="waiting">Waiting for the first event…</State>
            ) : (
              <State tone="good">Events have arrived from {countRepos(repositories)}.</State>
            )}
          </span>
          {repositories > 0 && (
            <Link className="button primary small" href="/">
              See the tickets
            </Link>
          )}
        </div>
      )}
    </QueryView>
  );
}

function SendEvent(): ReactNode {
  const { publicUrl } = useSession();
  const token = useAction(() => makeProducerToken('events'));
  const command = [
    `curl ${publicUrl}/api/v1/events`,
    `-H "Authorization: Bearer ${token.result ?? '$CROWSNEST_TOKEN'}"`,
    `-d '{"repo": "acme/api", "status": "failure", "message": "3 tests failed"}'`,
  ];
  return (
    <div className="stack">
      <Copyable label="the request" text={command.join(' \\\n  ')} />
      {token.result ? (
        <p className="hint">This token can only report runs, and is shown only now.</p>
      ) : (
        <div>
          <ForMembers>
            <ActionButton onClick={() => token.run()}>Fill in a new token</ActionButton>
          </ForMembers>
        </div>
      )}
    </div>
  );
}

function AutoResolve(): ReactNode {
  const { isAdmin } = useSession();
  const policy = useGet('/api/v1/policy');
  const set = useAction((autoResolve: boolean) => call('PATCH /api/v1/policy', { body: { autoResolve } }));
  return (
    <QueryView query={policy}>
      {({ autoResolve }) => (
        <Checkbox
          checked={set.isPending ? set.input : autoResolve}
          disabled={!isAdmin}
          onChange={({ target }) => set.run(target.checked)}
          label="Resolve tickets automatically. Otherwise a person resolves each one."
        />
      )}
    </QueryView>
  );
}
