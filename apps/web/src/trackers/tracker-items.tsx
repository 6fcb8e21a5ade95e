import type { Tracker, TrackerItem } from '@crowsnest/contracts';
import { useState, type ReactNode } from 'react';
import { useAction } from '../api/actions';
import { call } from '../api/client';
import { useAll } from '../api/queries';
import { ActionButton } from '../ui/action-button';
import { Confirm, Dialog } from '../ui/dialog';
import { Field, SelectField } from '../ui/fields';
import { ForMembers } from '../ui/for-members';
import { Form } from '../ui/form';
import { Panel } from '../ui/page';
import { State } from '../ui/state';
import { Table } from '../ui/table';
import { ExternalLink } from '../ui/text';

interface Subject {
  readonly of: 'tickets' | 'causes';
  readonly id: string;
}

const PENDING_REFETCH_MS = 1_500;
const REFETCH_MS = 15_000;

/** Shows nothing unless there is an item, or one can be created. */
export function TrackerItems({ of, id, episode, isRed }: Subject & { episode?: number; isRed: boolean }): ReactNode {
  const [isWaiting, setWaiting] = useState(false);
  const trackers = useAll('/api/v1/trackers').data?.filter(({ isEnabled }) => isEnabled) ?? [];
  const { data: items = [] } = useAll(`/api/v1/${of}/:id/tracker-items`, {
    params: { id },
    refetchIntervalMs: isWaiting ? PENDING_REFETCH_MS : trackers.length > 0 ? REFETCH_MS : undefined,
  });
  const hasPending = items.some(({ status, error }) => status === 'pending' && !error);
  if (hasPending !== isWaiting) setWaiting(hasPending);
  const canAdd = isRed && trackers.length > 0;
  if (items.length === 0 && !canAdd) return null;

  const describeSubject = (item: TrackerItem): string =>
    item.episode === null ? 'The cause' : item.episode === episode ? 'This episode' : `Episode ${item.episode}`;
  const actions = canAdd && (
    <ForMembers>
      <AddDialog of={of} id={id} trackers={trackers} isLink={false} />
      <AddDialog of={of} id={id} trackers={trackers} isLink />
    </ForMembers>
  );
  return (
    <Panel title="Tracker items" note={items.length === 0 ? 'None yet' : undefined} actions={actions} isFlush>
      {items.length > 0 && (
        <Table
          label="Tracker items"
          rows={items}
          getKey={(item) => item.id}
          columns={[
            {
              // One column, because the panel is narrow and a tracker's reason can be long.
              label: 'Item',
              cell: (item) => (
                <>
                  {item.key ? <ExternalLink href={item.url}>{item.key}</ExternalLink> : 'Not created yet'}
                  <p className="muted">
                    {describeSubject(item)}, in {item.tracker}
                  </p>
                  <ItemState item={item} />
                </>
              ),
            },
            {
              label: 'Actions',
              kind: 'actions',
              cell: (item) => <ItemActions item={item} isCurrent={(item.episode ?? episode) === episode} />,
            },
          ]}
        />
      )}
    </Panel>
  );
}

function ItemState({ item: { status, error, nextAttemptAt, isLinked } }: { item: TrackerItem }): ReactNode {
  if (error) {
    return (
      <>
        <State tone={nextAttemptAt ? 'warn' : 'bad'}>{nextAttemptAt ? 'Will be retried' : 'Refused'}</State>
        <p className="muted">{error}</p>
      </>
    );
  }
  if (status === 'pending') return <State tone="waiting">Being created</State>;
  return <State tone="plain">{status === 'closed' ? 'Closed' : isLinked ? 'Linked' : 'Created'}</State>;
}

function AddDialog({
  of,
  id,
  trackers,
  isLink,
}: Subject & { trackers: readonly Tracker[]; isLink: boolean }): ReactNode {
  const title = isLink ? 'Link an item' : 'Create an item';
  return (
    <Dialog
      title={title}
      description={
        isLink
          ? 'It gets a comment when the build is fixed, and stays open.'
          : 'It holds the diagnosis and a few lines of the log.'
      }
      trigger={
        <button type="button" className="button small">
          {title}
        </button>
      }
    >
      {(close) => (
        <Form
          submit={isLink ? 'Link' : 'Create'}
          onSubmit={(values) =>
            call(`POST /api/v1/${of}/:id/tracker-items`, {
              params: { id },
              body: { tracker: values.text('tracker'), key: values.text('key') },
            })
          }
          onDone={close}
        >
          <SelectField
            name="tracker"
            label="Tracker"
            options={trackers.map((tracker) => [tracker.id, `${tracker.name} (${tracker.project})`])}
          />
          {isLink && <Field name="key" label="Key or URL" required />}
        </Form>
      )}
    </Dialog>
  );
}

/** A request is always about the latest episode, so an earlier one's item is retried by saving its tracker. */
function ItemActions({ item, isCurrent }: { item: TrackerItem; isCurrent: boolean }): ReactNode {
  const [of, id] = item.ticketId ? (['tickets', item.ticketId] as const) : (['causes', item.causeId ?? ''] as const);
  const retry = useAction(() =>
    call(`POST /api/v1/${of}/:id/tracker-items`, { params: { id }, body: { tracker: item.trackerId } }),
  );
  return (
    <ForMembers>
      {item.error && isCurrent && (
        <ActionButton className="button small quiet" isBusy={retry.isPending} onClick={() => retry.run()}>
          Retry
        </ActionButton>
      )}
      <Confirm
        verb="Unlink"
        what={item.key ?? `the item in ${item.tracker}`}
        consequence="It stays as it is in the tracker, and Crowsnest no longer updates it."
        act={() => call(`DELETE /api/v1/${of}/:id/tracker-items/:itemId`, { params: { id, itemId: item.id } })}
      />
    </ForMembers>
  );
}
