import type { ImportResult } from '@crowsnest/contracts';
import { useState, type ReactNode } from 'react';
import { Link } from 'wouter';
import { call } from '../api/client';
import { Field, Form, SelectField, type Values } from '../ui/form';
import { Panel, StatGrid } from '../ui/page';
import { Notice } from '../ui/state';
import { formatNumber } from '../ui/text';

export function Import(): ReactNode {
  const [result, setResult] = useState<ImportResult>();
  const upload = (values: Values): Promise<ImportResult> => {
    setResult(undefined);
    return call('POST /api/v1/star-metrics/import', {
      body: values.data.get('file') as File,
      query: { dateFormat: values.text('dateFormat') },
    });
  };
  return (
    <>
      <Panel
        title="Import star history"
        note="A CSV with the columns date, repo and stars. Importing a file again is safe."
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
              label="Dates such as 03/04/2026"
              options={[
                ['', 'Work it out'],
                ['DMY', 'Day first'],
                ['MDY', 'Month first'],
              ]}
            />
          </div>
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
          </div>
        </Panel>
      )}
    </>
  );
}
