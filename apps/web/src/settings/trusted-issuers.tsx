import type { IssuerKind, TrustedIssuer } from '@crowsnest/contracts';
import type { ReactNode } from 'react';
import { call } from '../api/client';
import { useAll } from '../api/queries';
import { Confirm, Dialog } from '../ui/dialog';
import { EditButton } from '../ui/edit-button';
import { EditForm } from '../ui/edit-form';
import { Checkbox, Field, SelectField } from '../ui/fields';
import { Form } from '../ui/form';
import { formatList, toCheckboxValues, type Values } from '../ui/form-values';
import { Panel } from '../ui/page';
import { Empty, QueryView } from '../ui/query-states';
import { Table } from '../ui/table';

const KINDS: Readonly<Record<IssuerKind, string>> = { 'github-actions': 'GitHub Actions', 'gitlab-ci': 'GitLab CI' };

export function TrustedIssuers(): ReactNode {
  const issuers = useAll('/api/v1/trusted-issuers');
  return (
    <Panel
      title="Trusted issuers"
      note="Their CI jobs report with their own OIDC tokens, and need no stored secret"
      actions={<AddDialog />}
      isFlush
    >
      <QueryView
        query={issuers}
        empty={<Empty title="No issuer is trusted yet">Add GitHub Actions or GitLab CI for your repositories.</Empty>}
      >
        {(rows) => (
          <Table
            label="Trusted issuers"
            rows={rows}
            getKey={({ id }) => id}
            columns={[
              { label: 'Repositories', cell: ({ repos }) => <strong>{repos.join(', ')}</strong> },
              { label: 'CI system', cell: ({ kind }) => KINDS[kind] },
              { label: 'Issuer', cell: ({ issuer }) => <code>{issuer}</code> },
              { label: 'Default branch', cell: describeBranch },
              {
                label: 'Audience',
                cell: ({ audience }) => (audience ? <code>{audience}</code> : 'Set CROWSNEST_PUBLIC_URL'),
              },
              { label: 'Actions', kind: 'actions', cell: (issuer) => <IssuerActions issuer={issuer} /> },
            ]}
          />
        )}
      </QueryView>
    </Panel>
  );
}

function describeBranch({ defaultBranch, protectedOnly }: TrustedIssuer): string {
  return (defaultBranch ?? 'main or master') + (protectedOnly ? ', if protected' : '');
}

function AddDialog(): ReactNode {
  const add = (values: Values): Promise<TrustedIssuer> =>
    call('POST /api/v1/trusted-issuers', {
      body: { kind: values.text('kind'), issuer: values.text('issuer'), ...readTrustFields(values) },
    });
  return (
    <Dialog
      title="Trust an issuer"
      description="Each job can report runs, logs and test reports for its own repository only."
      trigger={
        <button type="button" className="button">
          Trust an issuer
        </button>
      }
    >
      {(close) => (
        <Form submit="Save" onSubmit={add} onDone={close}>
          <SelectField name="kind" label="CI system" options={Object.entries(KINDS)} />
          <Field
            name="issuer"
            label="Issuer"
            hint="https://token.actions.githubusercontent.com for github.com, or your GitLab's URL"
            required
          />
          <TrustFields />
        </Form>
      )}
    </Dialog>
  );
}

function IssuerActions({ issuer }: { issuer: TrustedIssuer }): ReactNode {
  const name = `${KINDS[issuer.kind]} for ${issuer.repos.join(', ')}`;
  const params = { id: issuer.id };
  return (
    <>
      <Dialog title={`Edit ${name}`} description="It applies within 5 seconds." trigger={<EditButton what={name} />}>
        {(close) => (
          <EditForm
            item={issuer}
            reload={() => call('GET /api/v1/trusted-issuers/:id', { params })}
            toFields={({ repos, defaultBranch, protectedOnly }) => ({
              repos: [formatList(repos)],
              defaultBranch: [defaultBranch ?? ''],
              protectedOnly: toCheckboxValues(protectedOnly),
            })}
            onSubmit={(values) => call('PATCH /api/v1/trusted-issuers/:id', { params, body: readTrustFields(values) })}
            onDone={close}
          >
            <TrustFields issuer={issuer} />
          </EditForm>
        )}
      </Dialog>
      <Confirm
        verb="Remove"
        what={name}
        consequence="These jobs can no longer report with their own tokens."
        act={() => call('DELETE /api/v1/trusted-issuers/:id', { params })}
      />
    </>
  );
}

function TrustFields({ issuer }: { issuer?: TrustedIssuer }): ReactNode {
  return (
    <>
      <Field
        name="repos"
        label="Repositories"
        hint="Names or patterns with commas, such as acme/*"
        defaultValue={formatList(issuer?.repos)}
        required
      />
      <Field
        name="defaultBranch"
        label="Default branch"
        hint="If blank, main and master count"
        defaultValue={issuer?.defaultBranch ?? ''}
      />
      <Checkbox name="protectedOnly" label="Count only protected branches" defaultChecked={issuer?.protectedOnly} />
    </>
  );
}

function readTrustFields(values: Values): Pick<TrustedIssuer, 'repos' | 'defaultBranch' | 'protectedOnly'> {
  return {
    repos: values.list('repos'),
    defaultBranch: values.text('defaultBranch') ?? null,
    protectedOnly: values.isOn('protectedOnly'),
  };
}
