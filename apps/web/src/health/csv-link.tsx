import { Download } from 'lucide-react';
import type { ReactNode } from 'react';
import { withQuery } from '../api/client';

export type StatsParameters = Readonly<Record<string, string | undefined>>;

export function CsvLink({ path, query, label }: { path: string; query: StatsParameters; label: string }): ReactNode {
  return (
    <a className="button" href={withQuery(path, { ...query, format: 'csv' })} aria-label={label} download>
      <Download />
      CSV
    </a>
  );
}
