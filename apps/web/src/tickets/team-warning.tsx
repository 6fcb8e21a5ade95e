import { MY_TEAMS, NOBODY } from '@crowsnest/contracts';
import type { ReactNode } from 'react';
import { useGet } from '../api/queries';
import { useUrlState } from '../ui/filters';
import { Notice } from '../ui/state';

/** Warns if the page's address names a team that does not exist. */
export function TeamWarning(): ReactNode {
  const [get] = useUrlState();
  const team = get('team');
  const isNamed = team !== undefined && team !== MY_TEAMS && team !== NOBODY;
  const { data } = useGet('/api/v1/fleet', { query: { team, limit: 1 }, isEnabled: isNamed });
  return data?.warnings?.map((warning) => <Notice key={warning}>{warning}</Notice>);
}
