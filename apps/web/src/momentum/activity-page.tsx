import { describeActivity, type Activity } from '@crowsnest/contracts';
import { Tag } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link } from 'wouter';
import { useGet, useList } from '../api/queries';
import { Page, Panel } from '../ui/page';
import { Empty, QueryView } from '../ui/query-states';
import { signed } from '../ui/text';
import { fullDayLabel } from './days';
import { SignalTag } from './signals';

export default function ActivityPage(): ReactNode {
  const activity = useList('/api/v1/activity', { refetchIntervalMs: 60_000 });
  const movers = useGet('/api/v1/repositories', { query: { scope: 'mine', sort: 'weeklyChange', limit: 10 } });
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
        <Panel title="Top movers" note="Stars gained this week, on your radars and in imported history" isFlush>
          <QueryView
            query={{
              ...movers,
              data: movers.data?.items.filter(
                ({ weeklyChange, isReadingCurrent }) => weeklyChange !== null && isReadingCurrent,
              ),
            }}
            empty={<Empty title="Nothing has counts for this week" />}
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

function Item({ activity }: { activity: Activity }): ReactNode {
  const { type, githubRepoId, fullName, occurredAt, release, radar } = activity;
  const { detail } = describeActivity(activity);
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
          {radar && <Link href={`/radars/${radar.id}`}>{radar.name}</Link>}
        </div>
        <p className="muted">{[release?.tagName, detail].filter(Boolean).join(' · ')}</p>
      </div>
      <time className="muted" dateTime={occurredAt}>
        {fullDayLabel(occurredAt)}
      </time>
    </li>
  );
}
