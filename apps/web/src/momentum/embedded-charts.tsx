import { toChartUrl, type StarChartQuery, type TrackedRepository } from '@crowsnest/contracts';
import { Code } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { call } from '../api/client';
import { useAll } from '../api/queries';
import { Confirm, Dialog } from '../ui/dialog';
import { ForMembers } from '../ui/for-members';
import { Form } from '../ui/form';
import { Panel } from '../ui/page';
import { Copyable, Time } from '../ui/text';

interface EmbedProps {
  readonly repositories: readonly TrackedRepository[];
  readonly look: StarChartQuery;
}

export function EmbedChart(props: EmbedProps): ReactNode {
  return (
    <Dialog
      title="Embed this chart"
      description="Anyone who has its URL can see it. Its repositories must be public, and are synced until you revoke it."
      trigger={
        <button type="button" className="button">
          <Code />
          Embed
        </button>
      }
    >
      {() => <EmbedForm {...props} />}
    </Dialog>
  );
}

function EmbedForm({ repositories, look }: EmbedProps): ReactNode {
  const [url, setUrl] = useState<string>();
  if (!url) {
    const repos = repositories.map(({ githubRepoId }) => githubRepoId);
    return (
      <Form
        submit="Create"
        onSubmit={() => call('POST /api/v1/charts', { body: { repos } })}
        onDone={(chart) => setUrl(chart.url)}
      >
        <p>{repositories.map(({ fullName }) => fullName).join(', ')}</p>
      </Form>
    );
  }
  const light = toChartUrl(url, look);
  const dark = toChartUrl(url, { ...look, theme: 'dark' });
  const html = `<picture><source media="(prefers-color-scheme: dark)" srcset="${dark}"><img alt="Star history" src="${light}"></picture>`;
  return (
    <div className="stack">
      <img className="chart-preview" alt="The chart" src={toChartUrl(new URL(url).pathname, look)} />
      <p>Copy it now. It is not shown again.</p>
      <Copyable label="the URL" text={light} />
      <p>In a README, this follows the reader's light or dark theme:</p>
      <Copyable label="the HTML" text={html} />
    </div>
  );
}

/** Shows nothing to a user who has no charts. */
export function EmbeddedCharts(): ReactNode {
  const { data: charts = [] } = useAll('/api/v1/charts');
  if (charts.length === 0) return null;
  return (
    <Panel title="Embedded charts" isFlush>
      <ul className="rows">
        {charts.map(({ id, repos, createdBy, createdAt }) => {
          const names = repos.map(({ fullName }) => fullName).join(', ') || 'no public repository';
          return (
            <li key={id}>
              <div className="grow">
                <strong>{names}</strong>
                <p className="muted">
                  By {createdBy}, <Time at={createdAt} />
                </p>
              </div>
              <ForMembers>
                <Confirm
                  verb="Revoke"
                  what={`the chart of ${names}`}
                  consequence="Pages that embed it will show a broken image."
                  act={() => call('DELETE /api/v1/charts/:id', { params: { id } })}
                />
              </ForMembers>
            </li>
          );
        })}
      </ul>
    </Panel>
  );
}
