import { SOURCES, type Workflow } from '@crowsnest/contracts';
import type { ReactNode } from 'react';
import { ExternalLink } from '../ui/text';

/** Where a run's commits are. A ticket's workflows can be on different hosts. */
interface CommitHost {
  readonly repoUrl: string | null;
  readonly source: string;
}

function getHostPageUrl(
  { repoUrl, source }: CommitHost,
  kind: 'commit' | 'compare',
  commits: readonly string[],
): string | undefined {
  if (!repoUrl) return undefined;
  const [first, last] = [commits[0] ?? '', commits.at(-1) ?? ''].map(encodeURIComponent);
  if (repoUrl.includes('//bitbucket.org/')) return `${repoUrl}/commits/${last}`;
  const prefix = source === SOURCES.gitlabCi || repoUrl.includes('//gitlab.') ? `${repoUrl}/-` : repoUrl;
  return `${prefix}/${kind}/${kind === 'commit' ? last : `${first}...${last}`}`;
}

export function Commit({ host, sha }: { host: CommitHost; sha: string }): ReactNode {
  return (
    <ExternalLink href={getHostPageUrl(host, 'commit', [sha])}>
      <code>{sha.slice(0, 7)}</code>
    </ExternalLink>
  );
}

/** What changed between the last green run and the first red one. */
export function SuspectCommits({
  ticketRepoUrl,
  workflow: { lastGreenCommit: green, firstRedCommit: red, source, repoUrl },
}: {
  ticketRepoUrl: string | null;
  workflow: Workflow;
}): ReactNode {
  const host = { source, repoUrl: repoUrl ?? ticketRepoUrl };
  if (!red) return null;
  if (!green || green === red)
    return (
      <span>
        {green ? 'Passed before on' : 'First red at'} <Commit host={host} sha={red} />
      </span>
    );
  return (
    <span>
      Suspect commits{' '}
      <ExternalLink href={getHostPageUrl(host, 'compare', [green, red])}>
        <code className="unbroken">
          {green.slice(0, 7)}…{red.slice(0, 7)}
        </code>
      </ExternalLink>
    </span>
  );
}
