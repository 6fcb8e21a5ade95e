import { toHostedRepoName } from '@crowsnest/contracts';
import { GitFork } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link, useLocation } from 'wouter';
import { github, useGithubAll, type Repo } from '../api/github';
import { useSession } from '../api/session';
import { showToast } from '../api/toast-store';
import { Dialog } from '../ui/dialog';
import { Form } from '../ui/form';
import { Values } from '../ui/form-values';
import { QueryView } from '../ui/query-states';
import { formatNumber } from '../ui/text';
import { OwnerChoice, useOwnAccounts } from './owner-choice';
import { getRepoName, RepoNameField } from './repo-name-field';

export function ForkButton({ repo }: { repo: Repo }): ReactNode {
  return (
    <Dialog
      title={`Fork ${repo.full_name}`}
      trigger={
        <button type="button" className="button">
          <GitFork />
          Fork <span className="count">{formatNumber(repo.forks_count)}</span>
        </button>
      }
    >
      {() => <ForkChoices repo={repo} />}
    </Dialog>
  );
}

/** As on GitHub, the API answers a second fork with the first, and an owner's fork with the repository itself. */
function ForkChoices({ repo }: { repo: Repo }): ReactNode {
  const accounts = useOwnAccounts();
  const forks = useGithubAll<Repo>(`/repos/${repo.full_name}/forks`);
  return (
    <QueryView query={forks}>
      {(all) => {
        const own = all.filter(({ owner }) => accounts.includes(owner.login));
        const owners = accounts.filter((login) => ![repo, ...own].some(({ owner }) => owner.login === login));
        return (
          <>
            {accounts.includes(repo.owner.login) && (
              <p>{repo.owner.login} owns this repository, and so cannot fork it.</p>
            )}
            {own.map(({ id, owner, full_name }) => (
              <p key={id}>
                {owner.login} already has a fork, <Link href={`/repos/${full_name}`}>{full_name}</Link>, and can have
                only one.
              </p>
            ))}
            {owners.length > 0 && <ForkForm repo={repo} owners={owners} />}
          </>
        );
      }}
    </QueryView>
  );
}

function ForkForm({ repo, owners }: { repo: Repo; owners: readonly string[] }): ReactNode {
  const { me } = useSession();
  const [, navigate] = useLocation();
  const fork = async (values: Values): Promise<Repo> => {
    const name = getRepoName(values);
    const owner = values.text('owner');
    const created = await github<Repo>('POST', `/repos/${repo.full_name}/forks`, {
      name,
      organization: owner === me.login ? undefined : owner,
    });
    if (created.name !== toHostedRepoName(name.trim()))
      showToast({ text: `The fork is named ${created.full_name}, and not ${name}.` });
    return created;
  };
  return (
    <Form submit="Fork" onSubmit={fork} onDone={({ full_name }) => navigate(`/repos/${full_name}`)}>
      <OwnerChoice owners={owners} />
      <RepoNameField defaultValue={repo.name} />
    </Form>
  );
}
