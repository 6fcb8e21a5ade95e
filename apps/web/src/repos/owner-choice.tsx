import type { ReactNode } from 'react';
import { useGithubAll, type Account } from '../api/github';
import { useSession } from '../api/session';
import { SelectField } from '../ui/form';

/** Selects the current user or one of their organizations. */
export function OwnerChoice(): ReactNode {
  const { me } = useSession();
  const { data: organizations = [] } = useGithubAll<Account>('/user/orgs');
  return <SelectField name="owner" label="Owner" options={[me, ...organizations].map(({ login }) => [login, login])} />;
}
