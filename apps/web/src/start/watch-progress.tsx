import { countRepos, type Watch } from '@crowsnest/contracts';
import type { ReactNode } from 'react';
import { useWatches } from '../tickets/watch-warnings';
import { State } from '../ui/state';
import { formatNumber } from '../ui/text';

/** Shows how far each watch has come. */
export function WatchProgress({ refetchIntervalMs }: { refetchIntervalMs: number }): ReactNode {
  const { data: watches = [] } = useWatches(refetchIntervalMs);
  if (watches.length === 0) return null;
  return (
    <ul className="rows bare" aria-label="Watches" aria-live="polite">
      {watches.map((watch) => (
        <li key={watch.id}>
          <div className="field grow">
            <strong>{watch.target}</strong>
            <span className="muted">{watch.error ?? describeWatchedRepos(watch)}</span>
            {watch.status === 'pending' && (
              <progress
                aria-label={`First poll of ${watch.target}`}
                value={watch.polledCount}
                max={watch.repoCount || undefined}
              />
            )}
          </div>
          <WatchStatus watch={watch} />
        </li>
      ))}
    </ul>
  );
}

export function WatchStatus({ watch: { status, isStale } }: { watch: Watch }): ReactNode {
  if (status === 'failing') return <State tone="bad">Failing</State>;
  if (isStale) return <State tone="warn">Stale</State>;
  return status === 'ok' ? <State tone="good">Working</State> : <State tone="waiting">First poll</State>;
}

export function describeWatchedRepos({ status, repoCount, polledCount, skippedCount }: Watch): string {
  if (status === 'pending' && polledCount === undefined) return 'Looking for repositories';
  const repos = countRepos(repoCount);
  const skipped = skippedCount > 0 ? `, and ${formatNumber(skippedCount)} skipped` : '';
  return (polledCount === undefined ? repos : `${formatNumber(polledCount)} of ${repos} read`) + skipped;
}
