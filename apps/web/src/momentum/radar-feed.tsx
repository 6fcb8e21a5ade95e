import type { Radar } from '@crowsnest/contracts';
import { useState, type ReactNode } from 'react';
import { useAction } from '../api/actions';
import { call } from '../api/client';
import { ActionButton } from '../ui/action-button';
import { Dialog } from '../ui/dialog';
import { Form } from '../ui/form';
import { Copyable } from '../ui/text';

export function RadarFeed({ radar }: { radar: Radar }): ReactNode {
  return (
    <Dialog
      title="Atom feed"
      description="Anyone who has its URL can read the radar's name, and the signals and releases of its public repositories."
      trigger={
        <button type="button" className="button small quiet">
          Feed
        </button>
      }
    >
      {() => <FeedForm radar={radar} />}
    </Dialog>
  );
}

function FeedForm({ radar: { id, hasFeed } }: { radar: Radar }): ReactNode {
  const [url, setUrl] = useState<string>();
  const revoke = useAction(() => call('DELETE /api/v1/radars/:id/feed', { params: { id } }));
  if (url)
    return (
      <>
        <p>Copy it now. It is not shown again.</p>
        <Copyable label="the URL" text={url} />
      </>
    );
  return (
    <Form
      name="Feed"
      submit={hasFeed ? 'Replace the URL' : 'Create a URL'}
      onSubmit={() => call('POST /api/v1/radars/:id/feed', { params: { id } })}
      onDone={(feed) => setUrl(feed.url)}
      buttons={hasFeed && <ActionButton onClick={() => revoke.run()}>Revoke</ActionButton>}
    >
      <p role="status">{hasFeed ? 'This radar has a feed. A new URL ends the old one.' : 'This radar has no feed.'}</p>
    </Form>
  );
}
