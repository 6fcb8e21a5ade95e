import { PRIORITIES, type PolicyRule } from '@crowsnest/contracts';
import type { ReactElement, ReactNode } from 'react';
import { call } from '../api/client';
import { useList } from '../api/queries';
import { Confirm, Dialog } from '../ui/dialog';
import { Field, Form, SelectField, TextArea, type Values } from '../ui/form';
import { Panel } from '../ui/page';
import { Empty, QueryView } from '../ui/query-states';
import { Table } from '../ui/table';
import { capitalize } from '../ui/text';

const INHERITED = <span className="muted">–</span>;

const formatSwitch = (isOn?: boolean): ReactNode => (isOn === undefined ? INHERITED : isOn ? 'On' : 'Off');

const formatExpectations = (rule?: PolicyRule): string[] | undefined =>
  rule?.expectRuns?.map(({ workflow, within }) => `${workflow} = ${within}`);

export function PolicyRules(): ReactNode {
  const rules = useList('/api/v1/policy/rules');
  return (
    <Panel
      title="Policy"
      note="Each field comes from the most specific rule that sets it"
      actions={
        <RuleDialog
          trigger={
            <button type="button" className="button">
              New rule
            </button>
          }
        />
      }
      isFlush
    >
      <QueryView
        query={rules}
        empty={<Empty title="No rules yet">Without a rule, tickets have no team and must be resolved by hand.</Empty>}
      >
        {(rows) => (
          <Table
            label="Rules"
            rows={rows}
            getKey={({ repo }) => repo}
            columns={[
              { label: 'Repositories', cell: ({ repo }) => <strong>{repo === '*' ? 'All (*)' : repo}</strong> },
              { label: 'Team', cell: ({ team }) => team ?? INHERITED },
              { label: 'Priority', cell: ({ priority }) => (priority ? capitalize(priority) : INHERITED) },
              { label: 'Auto-resolve', cell: ({ autoResolve }) => formatSwitch(autoResolve) },
              { label: 'Track jobs', cell: ({ trackJobs }) => formatSwitch(trackJobs) },
              { label: 'Read logs', cell: ({ readLogs }) => formatSwitch(readLogs) },
              { label: 'Re-runs', cell: ({ allowReruns }) => formatSwitch(allowReruns) },
              { label: 'Ignores', cell: ({ ignoreWorkflows }) => ignoreWorkflows?.join(', ') ?? INHERITED },
              { label: 'Expects', cell: (rule) => formatExpectations(rule)?.join(', ') ?? INHERITED },
              {
                label: 'Actions',
                kind: 'actions',
                cell: (rule) => (
                  <>
                    <RuleDialog
                      rule={rule}
                      trigger={
                        <button type="button" className="button small quiet" aria-label={`Edit ${rule.repo}`}>
                          Edit
                        </button>
                      }
                    />
                    <Confirm
                      verb="Delete"
                      what={`the rule for ${rule.repo}`}
                      consequence="Less specific rules apply instead."
                      act={() => call('DELETE /api/v1/policy', { query: { repo: rule.repo } })}
                    />
                  </>
                ),
              },
            ]}
          />
        )}
      </QueryView>
    </Panel>
  );
}

function RuleDialog({ rule, trigger }: { rule?: PolicyRule; trigger: ReactElement }): ReactNode {
  const save = (values: Values): Promise<unknown> => {
    // An empty list, which only the API can set, overrides a wider rule's.
    const lines = (name: 'ignoreWorkflows' | 'expectRuns' | 'testArtifacts'): string[] | undefined =>
      values.text(name) || rule?.[name]?.length === 0 ? values.list(name, /\n/) : undefined;
    const body = {
      team: values.text('team'),
      autoResolve: values.text('autoResolve') && values.text('autoResolve') === 'true',
      trackJobs: values.text('trackJobs') && values.text('trackJobs') === 'true',
      readLogs: values.text('readLogs') && values.text('readLogs') === 'true',
      allowReruns: values.text('allowReruns') && values.text('allowReruns') === 'true',
      priority: values.text('priority'),
      testArtifacts: lines('testArtifacts'),
      ignoreWorkflows: lines('ignoreWorkflows'),
      expectRuns: lines('expectRuns')?.map((line) => ({
        workflow: line.replace(/=[^=]*$/, ''),
        within: /=([^=]*)$/.exec(line)?.[1] ?? '',
      })),
    };
    // If the scope already has a rule, the new fields are merged into it.
    return call(rule ? 'PUT /api/v1/policy' : 'PATCH /api/v1/policy', { query: { repo: values.text('repo') }, body });
  };
  return (
    <Dialog
      title={rule ? 'Edit the rule' : 'New rule'}
      description="A blank field comes from a less specific rule."
      trigger={trigger}
    >
      {(close) => (
        <Form submit="Save" onSubmit={save} onDone={close}>
          <Field
            name="repo"
            label="Repositories"
            hint="A name, a pattern such as acme/*, or * for all"
            defaultValue={rule?.repo}
            readOnly={rule !== undefined}
            required
          />
          <Field name="team" label="Team" defaultValue={rule?.team ?? ''} />
          <SelectField
            name="priority"
            label="Priority"
            defaultValue={rule?.priority ?? ''}
            options={[['', ''], ...PRIORITIES.map((priority) => [priority, capitalize(priority)] as const)]}
          />
          <SelectField
            name="autoResolve"
            label="Auto-resolve"
            defaultValue={String(rule?.autoResolve ?? '')}
            options={[
              ['', ''],
              ['true', 'On: close once no workflow is red'],
              ['false', 'Off: a person resolves'],
            ]}
          />
          <SelectField
            name="trackJobs"
            label="Track jobs"
            defaultValue={String(rule?.trackJobs ?? '')}
            options={[
              ['', ''],
              ['true', 'On: a failed job is red until it passes'],
              ['false', 'Off: any passing run clears the workflow'],
            ]}
          />
          <TextArea
            name="ignoreWorkflows"
            label="Ignored workflows"
            hint="One pattern per line, such as Stale*"
            defaultValue={rule?.ignoreWorkflows?.join('\n')}
          />
          <TextArea
            name="expectRuns"
            label="Expected runs"
            hint="One per line, such as Nightly = 26h"
            defaultValue={formatExpectations(rule)?.join('\n')}
          />
          <SelectField
            name="readLogs"
            label="Read logs"
            defaultValue={String(rule?.readLogs ?? '')}
            options={[
              ['', ''],
              ['true', 'On: tickets show excerpts of logs'],
              ['false', 'Off: no log or test report is read'],
            ]}
          />
          <TextArea
            name="testArtifacts"
            label="Test artifacts"
            hint="GitHub artifacts that hold test reports. One pattern per line, such as junit-*"
            defaultValue={rule?.testArtifacts?.join('\n')}
          />
          <SelectField
            name="allowReruns"
            label="Re-runs"
            defaultValue={String(rule?.allowReruns ?? '')}
            options={[
              ['', ''],
              ['true', 'On: members may re-run failed jobs'],
              ['false', 'Off: nothing is re-run'],
            ]}
          />
        </Form>
      )}
    </Dialog>
  );
}
