import { countRepos } from '@crowsnest/contracts';
import type { ReactNode } from 'react';
import { useList } from '../api/queries';
import { capitalize } from '../ui/text';

const MAX_COUNTED = 200;
const MAX_NAMED = 5;

/** Tells a name that is still being typed from one that is worth asking the server about. */
export function isPlausibleScope(text: string): boolean {
  return /\*|.\/./.test(text);
}

/** Says which of the repositories that have reported a name or a pattern matches. */
export function MatchingRepos({ scope }: { scope: string }): ReactNode {
  const isEnabled = isPlausibleScope(scope);
  const { data, hasMore, error } = useList('/api/v1/fleet', {
    query: { repo: scope, limit: MAX_COUNTED },
    atLeast: MAX_COUNTED,
    isEnabled,
  });
  if (!isEnabled) return <p>The repositories that it matches will be shown here.</p>;
  if (error) return <p>{capitalize(error.message)}</p>;
  if (!data) return <p>Looking for the repositories that it matches…</p>;
  if (data.length === 0) return <p className="tone-warn">It matches no repository that has reported so far.</p>;
  const names = data.slice(0, MAX_NAMED).map(({ repo }) => repo);
  return (
    <p>
      It matches {hasMore && 'at least '}
      {countRepos(data.length)}: {names.join(', ')}
      {data.length > names.length && ' and others'}
    </p>
  );
}
