import { AUDIT_ACTIONS, describeAuditChanges, LIMITS } from '@crowsnest/contracts';
import { uniq } from 'es-toolkit/array';
import { Download } from 'lucide-react';
import type { ReactNode } from 'react';
import { withQuery } from '../api/client';
import { useList } from '../api/queries';
import { DayFilter, SelectFilter, useUrlState } from '../ui/filters';
import { Panel } from '../ui/page';
import { Empty, QueryView } from '../ui/query-states';
import { SearchBox } from '../ui/search-box';
import { Table } from '../ui/table';
import { capitalize, dateTime } from '../ui/text';

const KINDS = uniq(AUDIT_ACTIONS.map((action) => action.replace(/\..*/, '')));

export function AuditLog(): ReactNode {
  const [get] = useUrlState();
  const firstDay = get('firstDay');
  const lastDay = get('lastDay');
  const filters = {
    actor: get('actor'),
    action: get('action'),
    target: get('target'),
    since: toTime(firstDay, '00:00'),
    until: toTime(lastDay, '24:00'),
  };
  const entries = useList('/api/v1/audit', { query: filters, atLeast: 20, keepsLast: true, refetchIntervalMs: 5_000 });
  const exports = ['csv', 'ndjson'].map((format) => (
    <a key={format} className="button" href={withQuery('/api/v1/audit', { ...filters, format })} download>
      <Download />
      {format.toUpperCase()}
    </a>
  ));
  return (
    <>
      <div className="toolbar">
        <SelectFilter
          name="action"
          label="Kind"
          options={[
            ['', 'Any kind'],
            ...KINDS.map((kind) => [kind, capitalize(kind.replace(/-(?!in)/g, ' '))] as const),
          ]}
        />
        <SearchBox name="actor" label="Login" hasShortcut={false} />
        <SearchBox name="target" label="Target" />
        <DayFilter name="firstDay" label="From" />
        <DayFilter name="lastDay" label="To" />
      </div>
      <Panel title="Audit log" note={`Kept for ${LIMITS.auditDays} days`} actions={exports} isFlush>
        <QueryView query={entries} empty={<Empty title="No entry matches" />}>
          {(rows) => (
            <Table
              label="Audit log"
              rows={rows}
              getKey={({ id }) => id}
              columns={[
                {
                  label: 'What',
                  cell: ({ action, target }) => (
                    <div>
                      <strong>{action}</strong>
                      <p>{target}</p>
                    </div>
                  ),
                },
                { label: 'When', cell: ({ time }) => dateTime(time) },
                {
                  label: 'Who',
                  cell: ({ actor, address }) => (
                    <div>
                      {actor ?? (address ? 'Not signed in' : 'Crowsnest')}
                      <p className="muted">{address}</p>
                    </div>
                  ),
                },
                {
                  label: 'Details',
                  kind: 'wide',
                  cell: (entry) => (
                    <div>
                      {describeAuditChanges(entry).map((line) => (
                        <p key={line}>{line}</p>
                      ))}
                    </div>
                  ),
                },
              ]}
            />
          )}
        </QueryView>
      </Panel>
    </>
  );
}

/** The day is the browser's own. */
function toTime(day: string | undefined, time: string): string | undefined {
  return (day && new Date(`${day}T${time}`).toJSON()) ?? undefined;
}
