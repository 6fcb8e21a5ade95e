import { describeRadarSource, OWN_LOGIN, type Radar, type RadarSource } from '@crowsnest/contracts';
import type { ReactNode } from 'react';
import { useAction } from '../api/actions';
import { call } from '../api/client';
import { useAll } from '../api/queries';
import { ActionButton } from '../ui/action-button';
import { Field, SelectField } from '../ui/fields';
import { ForMembers } from '../ui/for-members';
import type { FieldValues, Values } from '../ui/form-values';
import { Panel } from '../ui/page';
import { Notice } from '../ui/state';
import { formatNumber, pluralize, Time } from '../ui/text';

const KINDS = [
  ['', 'Nothing: I add repositories myself'],
  ['owner', 'An organization or a user'],
  ['starredBy', "A user's stars"],
  ['search', 'A GitHub search'],
] as const;

export function toSourceFields(source: RadarSource | null): FieldValues {
  const kind = KINDS.map(([name]) => name).find((name) => name && source?.[name] !== undefined) ?? '';
  return { sourceKind: [kind], source: [(kind && source?.[kind]) ?? ''], limit: [String(source?.limit ?? '')] };
}

export function readSource(values: Values): RadarSource | null {
  const kind = values.text('sourceKind');
  const text = values.text('source');
  const limit = values.text('limit');
  if (!kind) return null;
  return {
    [kind]: text ?? (kind === 'starredBy' ? OWN_LOGIN : ''),
    limit: limit === undefined ? undefined : Number(limit),
  };
}

export function SourceFields({ source }: { source: RadarSource | null }): ReactNode {
  const fields = toSourceFields(source);
  return (
    <>
      <SelectField
        name="sourceKind"
        label="Fill it from"
        hint="Each day, the radar keeps those that gain the most stars against their own past."
        options={KINDS}
        defaultValue={fields.sourceKind?.[0]}
      />
      <div className="source-fields stack">
        <Field
          name="source"
          label="Login or search"
          hint="A search looks like topic:llm language:rust age:<1y stars:>100. For your own stars, leave it blank."
          defaultValue={fields.source?.[0]}
        />
        <Field
          name="limit"
          label="Most to choose"
          type="number"
          min={1}
          placeholder="As many as fit"
          defaultValue={fields.limit?.[0]}
        />
      </div>
    </>
  );
}

export function SourceSummary({
  radar: { id, source, sourceStatus, repoCount, pinnedCount },
}: {
  radar: Radar;
}): ReactNode {
  const refresh = useAction(() => call('POST /api/v1/radars/:id/refresh', { params: { id } }));
  if (!source || !sourceStatus) return null;
  const { listedAt, candidateCount, unreadCount, message } = sourceStatus;
  return (
    <>
      <div className="line">
        <p className="muted grow">
          It fills itself from {describeRadarSource(source)}.{' '}
          {listedAt ? (
            <>
              {formatNumber(repoCount - pinnedCount)} chosen of {formatNumber(candidateCount)}, listed{' '}
              <Time at={listedAt} />.
            </>
          ) : (
            !message && 'GitHub is being asked.'
          )}
          {unreadCount > 0 && ` The past of ${pluralize(unreadCount, 'candidate')} is still to be read.`}
        </p>
        <ForMembers>
          <ActionButton className="button small" isBusy={refresh.isPending} onClick={() => refresh.run()}>
            Refresh
          </ActionButton>
        </ForMembers>
      </div>
      {message && <Notice>{message}</Notice>}
    </>
  );
}

export function HiddenRepos({ radar: { id, source } }: { radar: Radar }): ReactNode {
  const { data: hidden = [] } = useAll('/api/v1/radars/:id/hidden', { params: { id }, isEnabled: source !== null });
  const unhide = useAction((githubRepoId: number) =>
    call('DELETE /api/v1/radars/:id/hidden/:githubRepoId', { params: { id, githubRepoId } }),
  );
  if (!source || hidden.length === 0) return null;
  return (
    <Panel title="Hidden" note="The source does not choose these" isFlush>
      <ul className="rows">
        {hidden.map(({ githubRepoId, fullName }) => (
          <li key={githubRepoId}>
            <span className="grow clip">{fullName}</span>
            <ForMembers>
              <ActionButton
                className="button small"
                aria-label={`Unhide ${fullName}`}
                onClick={() => unhide.run(githubRepoId)}
              >
                Unhide
              </ActionButton>
            </ForMembers>
          </li>
        ))}
      </ul>
    </Panel>
  );
}
