import {
  PRIORITIES,
  type Channel,
  type ChannelEvent,
  type ChannelKind,
  type CreatedChannel,
} from '@crowsnest/contracts';
import { useState, type ReactNode } from 'react';
import { call } from '../api/client';
import { Checkbox, CheckboxGroup, Field, Form, SelectField, type Values } from '../ui/form';
import { capitalize, Copyable } from '../ui/text';

export const KINDS: Readonly<Record<ChannelKind, string>> = {
  slack: 'Slack',
  discord: 'Discord',
  email: 'E-mail',
  webhook: 'Signed webhook',
};

const EVENTS: Readonly<Record<ChannelEvent, string>> = {
  broke: 'A repository breaks',
  fixed: 'It is fixed',
  watch: 'A watch has failed for 15 minutes',
  failure: 'Every failure',
  reminder: 'A ticket is left open',
  cause: 'A cause opens, grows or ends, even without grouping',
  signal: 'A star signal on an attached radar',
  release: 'A release there',
  prerelease: 'A prerelease there',
};

export function ChannelForm({ channel, onDone }: { channel?: Channel; onDone: () => void }): ReactNode {
  const [kind, setKind] = useState(channel?.kind ?? 'slack');
  const [secret, setSecret] = useState<string>();
  const save = (values: Values): Promise<CreatedChannel> => {
    const texts = Object.fromEntries(['name', 'url', 'to', 'remindAfter'].map((name) => [name, values.text(name)]));
    const body = {
      ...texts,
      events: values.all('events'),
      repos: values.list('repos'),
      teams: values.list('teams'),
      priorities: values.all('priorities'),
      groupByCause: values.isOn('groupByCause'),
    };
    if (!channel) return call('POST /api/v1/channels', { body: { ...body, kind } });
    return call('PATCH /api/v1/channels/:id', {
      params: { id: channel.id },
      body: { ...body, isEnabled: values.isOn('isEnabled') },
    });
  };
  if (secret)
    return (
      <>
        <p>Its receiver checks signatures with this secret. It is not shown again.</p>
        <Copyable label="the secret" text={secret} />
      </>
    );
  const urlHint =
    kind === 'email'
      ? 'mailto:ADDRESS if the server has CROWSNEST_SMTP_URL, else smtp://user:password@host.'
      : 'It will not be shown again.';
  return (
    <Form submit="Save" onSubmit={save} onDone={(saved) => (saved.secret ? setSecret(saved.secret) : onDone())}>
      {!channel && (
        <SelectField
          name="kind"
          label="Kind"
          options={Object.entries(KINDS)}
          value={kind}
          onChange={({ target }) => setKind(target.value as ChannelKind)}
        />
      )}
      <Field name="name" label="Name" defaultValue={channel?.name} />
      <Field
        name="url"
        label="URL"
        hint={channel ? 'Leave blank to keep the current URL.' : urlHint}
        required={!channel}
      />
      {kind === 'email' && (
        <Field name="to" label="Recipients" hint="Comma-separated. Optional if the URL has recipients." />
      )}
      <CheckboxGroup
        name="events"
        label="Tell it when"
        options={Object.entries(EVENTS)}
        chosen={channel?.events ?? ['broke', 'fixed', 'watch']}
      />
      <div className="columns">
        <Field
          name="repos"
          label="Repositories"
          placeholder="All"
          hint="Patterns, with commas"
          defaultValue={channel?.repos?.join(', ')}
        />
        <Field
          name="teams"
          label="Teams"
          placeholder="All"
          hint="With commas"
          defaultValue={channel?.teams?.join(', ')}
        />
      </div>
      <CheckboxGroup
        name="priorities"
        label="Only these priorities"
        options={PRIORITIES.map((priority) => [priority, capitalize(priority)])}
        chosen={channel?.priorities ?? []}
      />
      <Checkbox
        key={kind}
        name="groupByCause"
        label="Group by cause: one message in place of one for each ticket"
        defaultChecked={channel?.groupByCause ?? kind !== 'webhook'}
      />
      <Field name="remindAfter" label="Remind after" defaultValue={channel?.remindAfter ?? '24h'} />
      {channel && <Checkbox name="isEnabled" label="The channel is on" defaultChecked={channel.isEnabled} />}
    </Form>
  );
}
