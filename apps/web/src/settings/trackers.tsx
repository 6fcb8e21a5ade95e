import type { Tracker, TrackerKind } from '@crowsnest/contracts';
import { useState, type ReactNode } from 'react';
import { useAction } from '../api/actions';
import { call } from '../api/client';
import { useAll } from '../api/queries';
import { showToast } from '../api/toast-store';
import { ActionButton } from '../ui/action-button';
import { Confirm, Dialog } from '../ui/dialog';
import { EditButton } from '../ui/edit-button';
import { EditForm } from '../ui/edit-form';
import { SelectField } from '../ui/fields';
import { Form } from '../ui/form';
import { Panel } from '../ui/page';
import { Empty, QueryView } from '../ui/query-states';
import { State } from '../ui/state';
import { Table } from '../ui/table';
import { readTrackerFields, toTrackerFields, TrackerFields } from './tracker-fields';

const KINDS: Readonly<Record<TrackerKind, string>> = {
  jira: 'Jira Cloud',
  'jira-data-center': 'Jira Data Center',
  github: 'GitHub Issues',
};

const REFETCH_MS = 10_000;

export function Trackers(): ReactNode {
  const trackers = useAll('/api/v1/trackers', { refetchIntervalMs: REFETCH_MS });
  const addDialog = (
    <Dialog
      title="Add a tracker"
      trigger={
        <button type="button" className="button">
          Add a tracker
        </button>
      }
    >
      {(close) => <AddForm close={close} />}
    </Dialog>
  );
  return (
    <Panel title="Trackers" note="A ticket or a cause can get an item in each" actions={addDialog} isFlush>
      <QueryView
        query={trackers}
        empty={<Empty title="There is no tracker yet">Add a Jira project or a GitHub repository.</Empty>}
      >
        {(rows) => (
          <Table
            label="Trackers"
            rows={rows}
            getKey={({ id }) => id}
            columns={[
              { label: 'Name', cell: ({ name }) => <strong>{name}</strong> },
              { label: 'Project', cell: ({ kind, project }) => `${project} in ${KINDS[kind]}` },
              { label: 'Rule', cell: describeRule },
              { label: 'State', cell: (tracker) => <TrackerState tracker={tracker} /> },
              { label: 'Actions', kind: 'actions', cell: (tracker) => <TrackerActions tracker={tracker} /> },
            ]}
          />
        )}
      </QueryView>
    </Panel>
  );
}

function describeRule({ rule }: Tracker): string {
  if (!rule) return 'Only on request';
  return [...(rule.priorities ?? []), ...(rule.teams ?? []), ...(rule.repos ?? []), `red for ${rule.redFor}`].join(
    ', ',
  );
}

function TrackerState({ tracker: { isEnabled, error } }: { tracker: Tracker }): ReactNode {
  if (!isEnabled || !error) return <State tone="plain">{isEnabled ? 'On' : 'Off'}</State>;
  return (
    <>
      <State tone="bad">Failing</State>
      <p className="muted">{error}</p>
    </>
  );
}

function AddForm({ close }: { close: () => void }): ReactNode {
  const [kind, setKind] = useState<TrackerKind>('jira');
  return (
    <Form
      submit="Save"
      onChange={(values) => setKind(values.text('kind') as TrackerKind)}
      onSubmit={(values) => call('POST /api/v1/trackers', { body: { kind, ...readTrackerFields(values) } })}
      onDone={close}
    >
      <SelectField name="kind" label="Kind" options={Object.entries(KINDS)} />
      <TrackerFields kind={kind} />
    </Form>
  );
}

function TrackerActions({ tracker }: { tracker: Tracker }): ReactNode {
  const { name } = tracker;
  const params = { id: tracker.id };
  const test = useAction(async () => {
    const { error } = await call('POST /api/v1/trackers/:id/test', { params });
    showToast({ text: error ?? `The token of ${name} works, and its project was found`, isError: error !== null });
  });
  return (
    <>
      <ActionButton
        className="button small quiet"
        aria-label={`Test ${name}`}
        isBusy={test.isPending}
        onClick={() => test.run()}
      >
        Test
      </ActionButton>
      <Dialog
        title={`Edit ${name}`}
        description="Saving also retries its failed calls."
        trigger={<EditButton what={name} />}
      >
        {(close) => (
          <EditForm
            item={tracker}
            reload={() => call('GET /api/v1/trackers/:id', { params })}
            toFields={toTrackerFields}
            onSubmit={(values) => call('PATCH /api/v1/trackers/:id', { params, body: readTrackerFields(values) })}
            onDone={close}
          >
            <TrackerFields kind={tracker.kind} tracker={tracker} />
          </EditForm>
        )}
      </Dialog>
      <Confirm
        verb="Delete"
        what={name}
        consequence="Its items stay as they are, and Crowsnest no longer updates them."
        act={() => call('DELETE /api/v1/trackers/:id', { params })}
      />
    </>
  );
}
