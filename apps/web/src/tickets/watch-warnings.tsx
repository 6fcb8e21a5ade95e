import type { Watch } from '@crowsnest/contracts';
import type { ReactNode } from 'react';
import { Link } from 'wouter';
import { useAll, type Listing } from '../api/queries';
import { useSession } from '../api/session';
import { Notice } from '../ui/state';
import { pluralize, Time } from '../ui/text';

const MAX_SHOWN = 3;

export function useWatches(refetchIntervalMs = 20_000): Listing<Watch> {
  return useAll('/api/v1/watches', { refetchIntervalMs });
}

export function isUnreliable({ status, isStale, refusedCount }: Watch): boolean {
  return status !== 'ok' || isStale || refusedCount > 0;
}

/** Warns about watches that may be missing failures, so that missing data never looks green. */
export function WatchWarnings({ refetchIntervalMs }: { refetchIntervalMs?: number }): ReactNode {
  const { isAdmin } = useSession();
  const { data = [], error } = useWatches(refetchIntervalMs);
  if (error) return <Notice>The ingest service is unavailable, so new failures may be missing.</Notice>;
  const unreliable = data.filter(isUnreliable);
  return (
    <>
      {unreliable.slice(0, MAX_SHOWN).map((watch) => (
        <Notice key={watch.id}>
          <WatchProblem watch={watch} /> {isAdmin && <Link href="/settings/watches">See the watches</Link>}
        </Notice>
      ))}
      {unreliable.length > MAX_SHOWN && (
        <Notice>
          {pluralize(unreliable.length - MAX_SHOWN, 'more watch is', 'more watches are')} behind or failing.
        </Notice>
      )}
    </>
  );
}

function WatchProblem({
  watch: { target, status, isStale, error, lastPolledAt, refusedCount },
}: {
  watch: Watch;
}): ReactNode {
  const name = <strong>{target}</strong>;
  if (status === 'failing')
    return (
      <>
        The watch on {name} is failing, so failures there may be missing. {error}.
      </>
    );
  if (isStale)
    return (
      <>
        The watch on {name} is stale: it{' '}
        {lastPolledAt ? (
          <>
            was last complete <Time at={lastPolledAt} />
          </>
        ) : (
          'has never been complete'
        )}
        .
      </>
    );
  if (status === 'pending') return <>The first poll of {name} is under way.</>;
  return (
    <>
      GitHub does not show the runs of {pluralize(refusedCount, 'repository', 'repositories')} under {name}.
    </>
  );
}
