import { countRepos, isSameName, type Mirror, type MirroredRepo } from '@crowsnest/contracts';
import type { ReactNode } from 'react';
import { Link } from 'wouter';
import { useAction } from '../api/actions';
import { call } from '../api/client';
import { useAll, useList } from '../api/queries';
import { showToast } from '../api/toast-store';
import { ActionButton } from '../ui/action-button';
import { Confirm } from '../ui/dialog';
import { Field } from '../ui/fields';
import { Form } from '../ui/form';
import { Values } from '../ui/form-values';
import { Panel } from '../ui/page';
import { Empty, QueryView } from '../ui/query-states';
import { State } from '../ui/state';
import { Table, type Column } from '../ui/table';
import { formatNumber, pluralize, Time } from '../ui/text';

const REFRESH_MS = 3_000;
const STATUSES = {
  importing: ['waiting', 'Importing'],
  ok: ['good', 'Following'],
  failing: ['bad', 'Failing'],
} as const;
const DETACHING = 'It stops following GitHub for good, and can then be changed here.';

const PROGRESS_COLUMNS: readonly Column<Mirror | MirroredRepo>[] = [
  { label: 'Status', cell: ({ status }) => <State tone={STATUSES[status][0]}>{STATUSES[status][1]}</State> },
  {
    label: 'Copied',
    cell: ({ issueCount, pullCount, commentCount }) =>
      [pluralize(issueCount, 'issue'), pluralize(pullCount, 'pull request'), pluralize(commentCount, 'comment')].join(
        ', ',
      ),
  },
  { label: 'Synced', cell: ({ syncedAt }) => (syncedAt ? <Time at={syncedAt} /> : 'Not yet') },
];

export function Mirrors(): ReactNode {
  const mirrors = useAll('/api/v1/mirrors', { refetchIntervalMs: REFRESH_MS });
  const add = (values: Values): Promise<Mirror> =>
    call('POST /api/v1/mirrors', { body: { target: values.text('target'), owner: values.text('owner') } });
  return (
    <>
      <Panel title="Mirrors" note="Read-only copies of GitHub's issues and pull requests" isFlush>
        <QueryView query={mirrors} empty={<Empty title="Nothing is mirrored" />}>
          {(rows) => (
            <Table<Mirror>
              label="Mirrors"
              rows={rows}
              getKey={({ id }) => id}
              columns={[
                { label: 'Target', cell: (mirror) => <MirrorName mirror={mirror} /> },
                ...PROGRESS_COLUMNS,
                { label: 'Actions', kind: 'actions', cell: (mirror) => <MirrorActions mirror={mirror} /> },
              ]}
            />
          )}
        </QueryView>
      </Panel>
      <Panel title="Add a mirror">
        <Form submit="Mirror" onSubmit={add}>
          <Field
            name="target"
            label="Repository, user or organization"
            placeholder="acme/api or acme/*"
            hint="For private repositories, and for more than a few calls an hour, the server needs a GITHUB_TOKEN or a GitHub App."
            required
          />
          <Field
            name="owner"
            label="Owner here"
            hint="Only needed if a local account has the name of GitHub's owner."
          />
        </Form>
      </Panel>
      {mirrors.data?.map((mirror) => mirror.target.endsWith('/*') && <MirroredRepos key={mirror.id} mirror={mirror} />)}
    </>
  );
}

function MirrorName({ mirror }: { mirror: Mirror }): ReactNode {
  const { target, owner, error, repoCount, importedCount } = mirror;
  const [upstreamOwner = '', name] = target.split('/');
  const isLinked = repoCount > 0;
  return (
    <div>
      {isLinked ? (
        <Link className="strong" href={name === '*' ? `/users/${owner}` : `/repos/${owner}/${name}`}>
          {target}
        </Link>
      ) : (
        <strong>{target}</strong>
      )}
      {!isSameName(owner, upstreamOwner) && <p className="muted">Under the owner {owner}</p>}
      {name === '*' && (
        <p className="muted">
          {importedCount < repoCount && `${formatNumber(importedCount)} of `}
          {countRepos(repoCount)}
        </p>
      )}
      {error && <p className="muted">{error}</p>}
    </div>
  );
}

function MirrorActions({ mirror: { id, target, syncedAt } }: { mirror: Mirror }): ReactNode {
  const sync = useAction(async () => {
    await call('POST /api/v1/mirrors/:id/sync', { params: { id } });
    showToast({ text: `Comparing ${target} with GitHub.` });
  });
  return (
    <>
      <ActionButton className="button small quiet" aria-label={`Sync ${target}`} onClick={() => sync.run()}>
        Sync
      </ActionButton>
      <Detach id={id} what={target} isImported={syncedAt !== null} />
      <Confirm
        verb="Remove"
        what={target}
        consequence="Its copies are deleted here. Nothing changes on GitHub."
        act={() => call('DELETE /api/v1/mirrors/:id', { params: { id } })}
      />
    </>
  );
}

function Detach({
  id,
  what,
  repo,
  isImported,
}: {
  id: string;
  what: string;
  repo?: string;
  isImported: boolean;
}): ReactNode {
  return (
    <Confirm
      verb="Detach"
      what={what}
      consequence={isImported ? DETACHING : `${DETACHING} Its import is not complete, so the rest will be missing.`}
      act={() => call('POST /api/v1/mirrors/:id/detach', { params: { id }, body: { repo, force: !isImported } })}
    />
  );
}

function MirroredRepos({ mirror: { id, target, skipped } }: { mirror: Mirror }): ReactNode {
  const repos = useList('/api/v1/mirrors/:id/repos', { params: { id }, refetchIntervalMs: REFRESH_MS });
  return (
    <Panel title={`Repositories of ${target}`} isFlush>
      {skipped.length > 0 && (
        <div className="panel-body">
          {skipped.map(({ repo, reason }) => (
            <p key={repo} className="muted">
              Skipped {repo}: {reason}
            </p>
          ))}
        </div>
      )}
      <QueryView query={repos} empty={<Empty title="It has no repositories" />}>
        {(rows) => (
          <Table<MirroredRepo>
            label={`Repositories of ${target}`}
            rows={rows}
            getKey={({ repo }) => repo}
            columns={[
              {
                label: 'Repository',
                cell: ({ repo, error }) => (
                  <div>
                    <Link className="strong" href={`/repos/${repo}`}>
                      {repo}
                    </Link>
                    {error && <p className="muted">{error}</p>}
                  </div>
                ),
              },
              ...PROGRESS_COLUMNS,
              {
                label: 'Actions',
                kind: 'actions',
                cell: ({ repo, syncedAt }) => <Detach id={id} what={repo} repo={repo} isImported={syncedAt !== null} />,
              },
            ]}
          />
        )}
      </QueryView>
    </Panel>
  );
}
