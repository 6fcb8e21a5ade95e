import { acceptsEvent, type Channel, type Radar, type RadarUsage } from '@crowsnest/contracts';
import { Plus } from 'lucide-react';
import type { ReactNode } from 'react';
import { useLocation } from 'wouter';
import { call } from '../api/client';
import { useAll } from '../api/queries';
import { Dialog } from '../ui/dialog';
import { EditForm } from '../ui/edit-form';
import { CheckboxGroup, Field, SelectField, type Options } from '../ui/fields';
import { ForMembers } from '../ui/for-members';
import { Form } from '../ui/form';
import { QueryView } from '../ui/query-states';
import { readSource, SourceFields, toSourceFields } from './radar-source';

const RELEASE_LEVEL_OPTIONS: Options = [
  ['all', 'All'],
  ['minor', 'Major and minor versions'],
  ['major', 'Major versions'],
];

export function NewRadar({ limits, isAtLimit }: { limits?: RadarUsage; isAtLimit: boolean }): ReactNode {
  const [, navigate] = useLocation();
  return (
    <ForMembers>
      <Dialog
        title="New radar"
        description="Only you can see it."
        trigger={
          <button type="button" className="button" disabled={isAtLimit}>
            <Plus />
            New radar
          </button>
        }
      >
        {(close) => (
          <Form
            submit="Create"
            onSubmit={(values) =>
              call('POST /api/v1/radars', { body: { name: values.text('name'), source: readSource(values) } })
            }
            onDone={({ id }) => (close(), navigate(`/radars/${id}`))}
          >
            <Field name="name" label="Name" hint={limits && `Up to ${limits.nameCharacters} characters`} required />
            <SourceFields source={null} />
          </Form>
        )}
      </Dialog>
    </ForMembers>
  );
}

export function EditRadar({ radar }: { radar: Radar }): ReactNode {
  return (
    <Dialog
      title="Edit the radar"
      trigger={
        <button type="button" className="button small quiet">
          Edit
        </button>
      }
    >
      {(close) => <RadarForm radar={radar} onDone={close} />}
    </Dialog>
  );
}

function RadarForm({ radar, onDone }: { radar: Radar; onDone: () => void }): ReactNode {
  const channels = useAll('/api/v1/channels');
  const toOptions = (isOffered: (channel: Channel) => boolean): Options =>
    (channels.data ?? []).filter(isOffered).map(({ id, name }) => [id, name] as const);
  const options = toOptions(
    ({ id, events }) => radar.channels.includes(id) || events.some((event) => /signal|release/.test(event)),
  );
  // Only admins see which channels have a digest. Others are warned when they save.
  const digestOptions = toOptions(
    ({ id, kind, digest }) => radar.digestChannels.includes(id) || (digest !== null && acceptsEvent(kind, 'signal')),
  );
  return (
    <EditForm
      item={radar}
      reload={() => call('GET /api/v1/radars/:id', { params: { id: radar.id } })}
      toFields={(item) => ({
        name: [item.name],
        channels: item.channels,
        digestChannels: item.digestChannels,
        releaseLevel: [item.releaseLevel],
        ...toSourceFields(item.source),
      })}
      onDone={onDone}
      onSubmit={(values) =>
        call('PATCH /api/v1/radars/:id', {
          params: { id: radar.id },
          body: {
            name: values.text('name'),
            source: readSource(values),
            releaseLevel: values.text('releaseLevel'),
            channels: channels.data && values.all('channels'),
            digestChannels: channels.data && values.all('digestChannels'),
          },
        })
      }
    >
      <Field name="name" label="Name" defaultValue={radar.name} required />
      <SourceFields source={radar.source} />
      <SelectField
        name="releaseLevel"
        label="Releases to hear of"
        options={RELEASE_LEVEL_OPTIONS}
        defaultValue={radar.releaseLevel}
      />
      <QueryView query={channels}>
        {() =>
          options.length > 0 ? (
            <CheckboxGroup
              name="channels"
              label="Notify these channels of signals and releases"
              options={options}
              chosen={radar.channels}
            />
          ) : (
            <p className="hint">No channel subscribes to signals or releases yet. An admin can add one.</p>
          )
        }
      </QueryView>
      {digestOptions.length > 0 && (
        <CheckboxGroup
          name="digestChannels"
          label="Join the weekly digests of these channels"
          options={digestOptions}
          chosen={radar.digestChannels}
        />
      )}
    </EditForm>
  );
}
