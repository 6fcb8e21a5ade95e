import type { ReactNode } from 'react';
import { call } from '../api/client';
import { github, useGithub, type Account as Profile } from '../api/github';
import { useSession } from '../api/session';
import { showToast } from '../api/toast-store';
import { Confirm } from '../ui/dialog';
import { Field, Form } from '../ui/form';
import { Panel } from '../ui/page';
import { QueryView } from '../ui/query-states';
import { NewToken, TokenList } from './tokens';

export function Account(): ReactNode {
  const { me } = useSession();
  const profile = useGithub<Profile>('/user');
  const leave = (): Promise<void> => call('DELETE /api/v1/me').then(() => location.assign('/sign-in'));
  return (
    <>
      <Panel
        title="My tokens"
        note="For the API, the command line and CI"
        isFlush
        actions={
          <NewToken
            {...me}
            trigger={
              <button type="button" className="button">
                New token
              </button>
            }
          />
        }
      >
        <TokenList login={me.login} />
      </Panel>
      <Panel
        title="My account"
        note={`Signed in as ${me.login}, with the role ${me.role}`}
        actions={
          me.login !== 'admin' && (
            <Confirm
              verb="Delete"
              what="my account"
              consequence="An admin can recover it for 30 days. Then your radars and tokens are deleted, and your posts are attributed to the ghost user."
              act={leave}
              isLarge
            />
          )
        }
      >
        <QueryView query={profile}>
          {({ name, bio }) => (
            <Form
              submit="Save"
              onSubmit={(values) =>
                github('PATCH', '/user', { name: values.text('name') ?? null, bio: values.text('bio') ?? null })
              }
              onDone={() => showToast({ text: 'Saved.' })}
            >
              <div className="columns">
                <Field name="name" label="Name" defaultValue={name ?? ''} />
                <Field name="bio" label="About you" defaultValue={bio ?? ''} />
              </div>
            </Form>
          )}
        </QueryView>
      </Panel>
    </>
  );
}
