import type { Ticket, Workflow } from '@crowsnest/contracts';
import type { ReactNode } from 'react';
import { ExternalLink } from '../ui/text';

function getHostPageUrl(
  { repoUrl, source }: Ticket,
  kind: 'commit' | 'compare',
  commits: readonly string[],
): string | undefined {
  if (!repoUrl) return undefined;
  const [first, last] = [commits[0] ?? '', commits.at(-1) ?? ''].map(encodeURIComponent);
  if (repoUrl.includes('//bitbucket.org/')) return `${repoUrl}/commits/${last}`;
  const prefix = source === 'gitlab-ci' || repoUrl.includes('//gitlab.') ? `${repoUrl}/-` : repoUrl;
  return `${prefix}/${kind}/${kind === 'commit' ? last : `${first}...${last}`}`;
}

export function Commit({ ticket, sha }: { ticket: Ticket; sha: string }): ReactNode {
  return (
    <ExternalLink href={getHostPageUrl(ticket, 'commit', [sha])}>
      <code>{sha.slice(0, 7)}</code>
    </ExternalLink>
  );
}

/** What changed between the last green run and the first red one. */
export function SuspectCommits({
  ticket,
  workflow: { lastGreenCommit: green, firstRedCommit: red },
}: {
  ticket: Ticket;
  workflow: Workflow;
}): ReactNode {
  if (!red) return null;
  if (!green || green === red)
    return (
      <span>
        {green ? 'Passed before on' : 'First red at'} <Commit ticket={ticket} sha={red} />
      </span>
    );
  return (
    <span>
      Suspect commits{' '}
      <ExternalLink href={getHostPageUrl(ticket, 'compare', [green, red])}>
        <code className="unbroken">
          {green.slice(0, 7)}…{red.slice(0, 7)}
        </code>
      </ExternalLink>
    </span>
  );
}
