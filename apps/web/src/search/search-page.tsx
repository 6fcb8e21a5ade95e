import { SEARCH_LIMITS, type SearchPage as ResultPage } from '@crowsnest/contracts';
import { Search } from 'lucide-react';
import type { ReactNode } from 'react';
import { useList } from '../api/queries';
import { Segments, useUrlState } from '../ui/filters';
import { Page, Panel } from '../ui/page';
import { Empty, QueryView } from '../ui/query-states';
import { SearchBox } from '../ui/search-box';
import { Notice } from '../ui/state';
import { formatNumber, pluralize } from '../ui/text';
import { SearchResults } from './search-results';

const KINDS = [
  ['all', 'All'],
  ['issue', 'Issues'],
  ['pr', 'Pull requests'],
  ['ticket', 'Tickets'],
  ['diagnosis', 'Failures'],
] as const;

export default function SearchPage(): ReactNode {
  const [get] = useUrlState();
  const text = get('q');
  const kind = get('kind');
  return (
    <Page title={text ? `Search for ${text}` : 'Search'} heading="Search">
      <div className="toolbar">
        <SearchBox name="q" label="Search everything" maxLength={SEARCH_LIMITS.queryCharacters} />
        <Segments name="kind" label="Kind" options={KINDS} />
      </div>
      {text ? (
        <Results query={text} kind={KINDS.slice(1).find(([name]) => name === kind)?.[0]} />
      ) : (
        <Empty icon={Search} title="Search issues, pull requests, comments, tickets and failures">
          Try an error code, a path, <code>&quot;a phrase&quot;</code>, <code>-word</code>, <code>repo:acme/api</code>,{' '}
          <code>is:open</code>, <code>label:bug</code> or <code>author:@me</code>.
        </Empty>
      )}
    </Page>
  );
}

function Results({ query, kind }: { query: string; kind?: string }): ReactNode {
  const results = useList('/api/v1/search', { query: { q: query, kind, limit: 25 } });
  const { total = 0, isTotalExact, isIndexComplete = true } = (results.firstPage ?? {}) as Partial<ResultPage>;
  const count = isTotalExact ? pluralize(total, 'result') : `More than ${formatNumber(total)} results`;
  return (
    <>
      {!isIndexComplete && <Notice>The index is still being built, so results may be missing.</Notice>}
      <Panel title={results.data ? count : 'Results'} isFlush>
        <QueryView query={results} empty={<Empty icon={Search} title="Nothing matches" />}>
          {(found) => <SearchResults label="Results" results={found} />}
        </QueryView>
      </Panel>
    </>
  );
}
