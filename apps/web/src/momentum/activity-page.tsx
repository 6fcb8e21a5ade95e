import type { Activity } from '@crowsnest/contracts';
import { Tag } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link } from 'wouter';
import { useGet, useList } from '../api/queries';
import { dayLabel } from '../ui/charts';
import { Page, Panel } from '../ui/page';
import { Empty, QueryView } from '../ui/query-states';
import { formatNumber, signed } from '../ui/text';
import { SignalTag } from './signals';

export default function ActivityPage(): ReactNode {
  const activity = useList('/api/v1/activity', { refetchIntervalMs: 60_000 });
  const movers = useGet('/api/v1/repositories', { query: { sort: 'weeklyChange', limit: 10 } });
  const nothing = (
    <Empty title="Nothing has happened yet">
      Signals and releases of the repositories on <Link href="/radars">your radars</Link> will show here.
    </Empty>
  );
  return (
    <Page title="Activity" subtitle="Signals and releases on your radars">
      <div className="columns lead">
        <Panel title="Latest" isFlush>
          <QueryView query={activity} empty={nothing}>
            {(found) => (
              <ul className="rows">
                {found.map((item) => (
                  <Item key={item.id} activity={item} />
                ))}
              </ul>
            )}
          </QueryView>
        </Panel>
        <Panel title="Top movers" note="Stars gained in 7 days, across all tracked repositories" isFlush>
          <QueryView
            query={{ ...movers, data: movers.data?.items.filter(({ weeklyChange }) => weeklyChange !== null) }}
            empty={<Empty title="Nothing has a week of history yet" />}
          >
            {(found) => (
              <ol className="rows">
                {found.map(({ githubRepoId, fullName, weeklyChange }) => (
                  <li key={githubRepoId}>
                    <Link className="grow clip" href={`/momentum/${githubRepoId}`}>
                      {fullName}
                    </Link>
                    <strong>{signed(weeklyChange ?? 0)}</strong>
                  </li>
                ))}
              </ol>
            )}
          </QueryView>
        </Panel>
      </div>
    </Page>
  );
}

function Item({
  activity: { type, githubRepoId, fullName, occurredAt, metric, release },
}: {
  activity: Activity;
}): ReactNode {
  return (
    <li>
      <div className="grow">
        <div className="line">
          <Link className="strong" href={`/momentum/${githubRepoId}`}>
            {fullName}
          </Link>
          {type === 'release' ? (
            <span className="tag">
              <Tag size={12} />
              {release?.isPrerelease ? 'Prerelease' : 'Release'}
            </span>
          ) : (
            <SignalTag signal={type} />
          )}
        </div>
        <p className="muted clip">
          {metric
            ? `${signed(Math.round(metric.dailyChange ?? 0))} stars in a day, to ${formatNumber(metric.starCount)}`
            : [...new Set([release?.tagName, release?.name])].filter(Boolean).join(' · ')}
        </p>
      </div>
      <time className="muted" dateTime={occurredAt}>
        {dayLabel(occurredAt)}
      </time>
    </li>
  );
}
