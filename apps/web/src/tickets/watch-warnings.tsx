import { countRepos, getWatchHost, getWatchPatterns, isRepoAllowed, type Watch } from '@crowsnest/contracts';
import { CircleCheck, EyeOff } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link } from 'wouter';
import { useAll, type Listing } from '../api/queries';
import { useSession } from '../api/session';
import { Empty, Loading } from '../ui/query-states';
import { Notice } from '../ui/state';
import { pluralize, Time } from '../ui/text';

const MAX_SHOWN = 3;

export function useWatches(refetchIntervalMs = 20_000): Listing<Watch> {
  return useAll('/api/v1/watches', { refetchIntervalMs });
}

function isUnreliable({ status, isStale, refusedCount }: Watch): boolean {
  return status !== 'ok' || isStale || refusedCount > 0;
}

/** Warns about watches that may be missing failures, so that missing data never looks green. */
export function WatchWarnings(): ReactNode {
  const { isAdmin } = useSession();
  const { data = [], error } = useWatches();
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

/** The empty state of a list of red repositories. It has a tick only if no failure can be missing. */
export function AllClear({ children }: { children?: ReactNode }): ReactNode {
  const { data, error } = useWatches();
  if (error || data?.some(isUnreliable))
    return (
      <Empty icon={EyeOff} title="Nothing is known to be red">
        Some repositories cannot be checked right now.
      </Empty>
    );
  if (!data) return <Loading />;
  return (
    <Empty icon={CircleCheck} title="Nothing is red">
      {children}
    </Empty>
  );
}

/** Returns a test for whether a failure of a repository could be missing. */
export function useIsUnchecked(): (repo: string) => boolean {
  const { data, error } = useWatches();
  const targets = (data ?? []).filter(isUnreliable).flatMap((watch) => {
    const { status, isStale, refusedCount, refusedRepos = [], target } = watch;
    return status === 'ok' && !isStale && refusedRepos.length === refusedCount
      ? refusedRepos
      : getWatchPatterns(target);
  });
  return (repo) => error !== null || !data || isRepoAllowed(targets, repo);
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
      {getWatchHost(target)} does not show the runs of {countRepos(refusedCount)} under {name}.
    </>
  );
}
