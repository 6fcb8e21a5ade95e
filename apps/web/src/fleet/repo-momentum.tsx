import { GITHUB_REPO_NAME, type TrackedRepository } from '@crowsnest/contracts';
import type { ReactNode } from 'react';
import { Link } from 'wouter';
import { isServiceMissing } from '../api/client';
import { useAll } from '../api/queries';
import { DataAge, WeeklyChange } from '../momentum/weekly-change';
import { FactList, Panel } from '../ui/page';
import { QueryView } from '../ui/query-states';
import { formatNumber } from '../ui/text';

export function RepoMomentum({ repo }: { repo: string }): ReactNode {
  // Only a name that GitHub allows can have momentum.
  const isEnabled = GITHUB_REPO_NAME.test(repo);
  const tracked = useAll('/api/v1/repositories', { query: { repo, scope: 'mine' }, isEnabled });
  if (!isEnabled || isServiceMissing(tracked.error)) return null;
  const empty = (
    <p className="muted">
      Put it on <Link href="/radars">a radar</Link> to follow its stars, issues and releases.
    </p>
  );
  return (
    <Panel title="Momentum">
      <QueryView query={tracked} empty={empty}>
        {(found) => (
          <div className="stack">
            {found.map((repository) => (
              <Figures key={repository.githubRepoId} repository={repository} />
            ))}
          </div>
        )}
      </QueryView>
    </Panel>
  );
}

function Figures({ repository }: { repository: TrackedRepository }): ReactNode {
  const { githubRepoId, fullName, isHosted, currentStars } = repository;
  return (
    <>
      <FactList
        facts={[
          ['Stars', formatNumber(currentStars)],
          ['In 7 days', <WeeklyChange repository={repository} />],
          ['Data from', <DataAge repository={repository} />],
        ]}
      />
      <div className="line wide">
        <Link href={`/momentum/${githubRepoId}`}>Charts and releases</Link>
        {isHosted && <Link href={`/repos/${fullName}`}>Issues and pull requests</Link>}
      </div>
    </>
  );
}
