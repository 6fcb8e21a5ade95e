import {
  acceptsDigest,
  acceptsEvent,
  groupsByCauseByDefault,
  parseHeaderLines,
  PRIORITIES,
  type Channel,
  type ChannelEvent,
  type ChannelKind,
} from '@crowsnest/contracts';
import { useRef, useState, type ReactNode } from 'react';
import { call } from '../api/client';
import { useSession } from '../api/session';
import { EditForm } from '../ui/edit-form';
import { Checkbox, CheckboxGroup, Field, SelectField, TextArea } from '../ui/fields';
import { Form } from '../ui/form';
import { invalidFields } from '../ui/form-errors';
import { formatList, toCheckboxValues, Values, type FieldValues } from '../ui/form-values';
import { capitalize, Copyable } from '../ui/text';
import { DigestFields, readDigestFields, toDigestFields } from './channel-digest';

export const KINDS: Readonly<Record<ChannelKind, string>> = {
  slack: 'Slack',
  discord: 'Discord',
  teams: 'Microsoft Teams',
  email: 'E-mail',
  pagerduty: 'PagerDuty',
  webhook: 'Signed webhook',
};

const EVENTS: Readonly<Record<ChannelEvent, string>> = {
  broke: 'A repository breaks',
  fixed: 'It is fixed',
  watch: 'A watch has failed for 15 minutes',
  failure: 'Every failure',
  reminder: 'A ticket is left open',
  cause: 'A cause opens, grows or ends, even without grouping',
  signal: 'A signal, a newcomer or a stall on an attached radar',
  release: 'A release there',
  prerelease: 'A prerelease there',
};

export function NewChannelForm({ onDone }: { onDone: () => void }): ReactNode {
  const [kind, setKind] = useState<ChannelKind>('slack');
  const { me, isAdmin } = useSession();
  const [secret, setSecret] = useState<string>();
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
      : kind === 'pagerduty'
        ? 'Optional. For the EU region, https://events.eu.pagerduty.com/v2/enqueue.'
        : 'It will not be shown again.';
  return (
    <Form
      submit="Save"
      onSubmit={(values) =>
        call('POST /api/v1/channels', { body: { ...toSettings(values), kind, to: values.text('to') } })
      }
      onDone={(saved) => (saved.secret ? setSecret(saved.secret) : onDone())}
    >
      <SelectField
        name="kind"
        label="Kind"
        options={Object.entries(KINDS)}
        value={kind}
        onChange={({ target }) => setKind(target.value as ChannelKind)}
      />
      <Field name="name" label="Name" />
      <Field name="url" label="URL" hint={urlHint} data-secret required={kind !== 'pagerduty'} />
      {kind === 'pagerduty' && (
        <Field
          name="routingKey"
          label="Routing key"
          hint="The key of an Events API v2 integration"
          data-secret
          required
        />
      )}
      {kind === 'webhook' && (
        <TextArea name="headers" label="Extra headers" hint="Optional. One on each line, as Name: value." data-secret />
      )}
      {kind === 'email' && (
        <Field name="to" label="Recipients" hint="With commas. Optional if the URL has recipients." />
      )}
      <FilterFields
        channel={{
          kind,
          events: ['broke', 'fixed', 'watch'],
          groupByCause: groupsByCauseByDefault(kind),
          remindAfter: '24h',
          teams: isAdmin ? null : me.maintains?.slice(0, 1),
        }}
      />
    </Form>
  );
}

export function EditChannelForm({ channel, onDone }: { channel: Channel; onDone: () => void }): ReactNode {
  const params = { id: channel.id };
  const enabledBox = useRef<HTMLInputElement>(null);
  const recipients = channel.to?.join(', ');
  const save = (values: Values): Promise<Channel> => {
    // A new URL may name its own recipients, which count unless this field was changed too.
    const leavesToUrl = values.text('url') !== undefined && (values.text('to') ?? recipients) === recipients;
    const to = channel.kind !== 'email' || leavesToUrl ? undefined : (values.text('to') ?? '');
    // With a new URL the box counts as it is shown, even if the old URL has turned the channel off meanwhile.
    const isEnabled = values.text('url') ? enabledBox.current?.checked : values.isOn('isEnabled');
    return call('PATCH /api/v1/channels/:id', {
      params,
      body: { ...toSettings(values), to, isEnabled },
    });
  };
  return (
    <EditForm
      item={channel}
      reload={() => call('GET /api/v1/channels/:id', { params })}
      toFields={toFields}
      onSubmit={save}
      onDone={onDone}
    >
      <Field name="name" label="Name" defaultValue={channel.name} required />
      <Field
        name="url"
        label="URL"
        hint={`Leave blank to keep the current URL.${channel.isEnabled ? '' : ' A new one turns the channel on.'}`}
        data-secret
        onChange={({ target }) => {
          if (enabledBox.current && !channel.isEnabled) enabledBox.current.checked = target.value.trim() !== '';
        }}
      />
      <Checkbox ref={enabledBox} name="isEnabled" label="The channel is on" defaultChecked={channel.isEnabled} />
      {channel.kind === 'email' && <Field name="to" label="Recipients" hint="With commas" defaultValue={recipients} />}
      {channel.kind === 'pagerduty' && (
        <Field name="routingKey" label="Routing key" hint="Leave blank to keep the current key." data-secret />
      )}
      {channel.kind === 'webhook' && (
        <TextArea
          name="headers"
          label="Extra headers"
          hint={`One on each line, as Name: value.${channel.headerNames ? ` Leave blank to keep ${channel.headerNames.join(', ')}.` : ''}`}
          data-secret
        />
      )}
      {channel.headerNames && <Checkbox name="removesHeaders" label="Remove the current headers" />}
      <FilterFields channel={channel} />
    </EditForm>
  );
}

function FilterFields({ channel }: { channel: Omit<Channel, 'id' | 'name'> }): ReactNode {
  return (
    <>
      <CheckboxGroup
        name="events"
        label="Tell it when"
        options={Object.entries(EVENTS).filter(([event]) => acceptsEvent(channel.kind, event))}
        chosen={channel.events}
      />
      <div className="columns">
        <Field
          name="repos"
          label="Repositories"
          placeholder="All"
          hint="Patterns, with commas"
          defaultValue={formatList(channel.repos)}
        />
        <Field
          name="teams"
          label="Teams"
          placeholder="All"
          hint="With commas"
          defaultValue={formatList(channel.teams)}
        />
      </div>
      <CheckboxGroup
        name="priorities"
        label="Only these priorities"
        options={PRIORITIES.map((priority) => [priority, capitalize(priority)])}
        chosen={channel.priorities ?? []}
      />
      <Checkbox
        key={channel.kind}
        name="groupByCause"
        label="Group by cause: one message in place of one for each ticket"
        defaultChecked={channel.groupByCause}
      />
      <Field name="remindAfter" label="Remind after" defaultValue={channel.remindAfter} />
      {acceptsDigest(channel.kind) && <DigestFields digest={channel.digest} />}
    </>
  );
}

function toHeaders(values: Values): Record<string, string> | null | undefined {
  const text = values.text('headers');
  if (text === undefined) return values.isOn('removesHeaders') ? null : undefined;
  const headers = parseHeaderLines(text.split('\n'));
  if (!headers)
    throw invalidFields({ field: 'headers', message: 'must be lines of Name: value, with different names' });
  return headers;
}

function toSettings(values: Values): object {
  return {
    name: values.text('name'),
    url: values.text('url'),
    routingKey: values.text('routingKey'),
    headers: toHeaders(values),
    remindAfter: values.text('remindAfter'),
    events: values.all('events'),
    repos: values.list('repos'),
    teams: values.list('teams'),
    priorities: values.all('priorities'),
    groupByCause: values.isOn('groupByCause'),
    digest: readDigestFields(values),
  };
}

function toFields({
  name,
  to = [],
  events,
  repos,
  teams,
  priorities,
  groupByCause,
  remindAfter = '',
  digest,
  isEnabled,
}: Channel): FieldValues {
  return {
    name: [name],
    to: [to.join(', ')],
    events,
    repos: [formatList(repos)],
    teams: [formatList(teams)],
    priorities: priorities ?? [],
    groupByCause: toCheckboxValues(groupByCause),
    remindAfter: [remindAfter],
    ...toDigestFields(digest),
    isEnabled: toCheckboxValues(isEnabled),
  };
}
