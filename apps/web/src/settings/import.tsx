import type { ImportResult } from '@crowsnest/contracts';
import { useState, type ReactNode } from 'react';
import { Link } from 'wouter';
import { importStars, type ImportProgress } from '../api/star-import';
import { Field, SelectField } from '../ui/fields';
import { Form } from '../ui/form';
import { Values } from '../ui/form-values';
import { Panel, StatGrid } from '../ui/page';
import { Notice } from '../ui/state';
import { formatNumber } from '../ui/text';

export function Import(): ReactNode {
  const [result, setResult] = useState<ImportResult>();
  const [progress, setProgress] = useState<ImportProgress>();
  const upload = (values: Values): Promise<ImportResult> => {
    setResult(undefined);
    return importStars(
      values.data.get('file') as File,
      { repo: values.text('repo'), dateFormat: values.text('dateFormat') },
      setProgress,
    ).finally(() => setProgress(undefined));
  };
  return (
    <>
      <Panel
        title="Import star history"
        note="A CSV with the columns date, repo and stars, or an export of star-history. Importing a file again is safe."
      >
        <Form submit="Import" onSubmit={upload} onDone={setResult}>
          <div className="columns">
            <Field
              name="file"
              label="File"
              type="file"
              hint="Plain or gzipped, up to 200 MB. A large one takes minutes."
              required
            />
            <SelectField
              name="dateFormat"
              label="Date order"
              hint="For dates such as 03/04/2026"
              options={[
                ['', 'Work it out'],
                ['DMY', 'Day first'],
                ['MDY', 'Month first'],
              ]}
            />
            <Field name="repo" label="Repository" placeholder="owner/name" hint="Only if no column names it" />
          </div>
          {progress && <ProgressBar {...progress} />}
        </Form>
      </Panel>
      {result && (
        <Panel title="Imported" actions={<Link href="/activity">See the top movers</Link>}>
          <div className="stack" role="status">
            <StatGrid
              items={[
                ['Rows', formatNumber(result.rows)],
                ['Repositories', formatNumber(result.repositories)],
                ['Skipped', formatNumber(result.skipped)],
                ['Signals', formatNumber(result.spikes + result.breakouts + result.coldStarts + result.declines)],
              ]}
            />
            {result.message && <Notice>{result.message}</Notice>}
            <div className="line wide">
              {result.firstRepositories.map(({ githubRepoId, fullName }) => (
                <Link key={githubRepoId} href={`/momentum/${githubRepoId}`}>
                  {fullName}
                </Link>
              ))}
              {result.repositories > result.firstRepositories.length && (
                <span className="muted">
                  and {formatNumber(result.repositories - result.firstRepositories.length)} more
                </span>
              )}
            </div>
          </div>
        </Panel>
      )}
    </>
  );
}

function ProgressBar({ stage, done, total }: ImportProgress): ReactNode {
  const percent = total > 0 ? Math.floor((100 * done) / total) : 0;
  const amount = stage === 'Storing' ? `${formatNumber(done)} of ${formatNumber(total)} rows` : `${percent}%`;
  return (
    <div className="field">
      <span>
        {stage}: {amount}
      </span>
      <progress aria-label={stage} value={done} max={total} />
    </div>
  );
}
