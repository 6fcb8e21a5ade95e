import { useQueries, type UseQueryResult } from '@tanstack/react-query';
import { GitCompareArrows } from 'lucide-react';
import type { ReactNode } from 'react';
import { call } from '../api/client';
import { readAll, useAll, useList } from '../api/queries';
import { useUrlState } from '../ui/filters';
import { Menu, MenuItem, MenuNote } from '../ui/menu';
import type { History } from './star-rows';

const MAX_COMPARED = 4;

function useComparedIds(): string[] {
  const [get] = useUrlState();
  return get('with')?.split(',').slice(0, MAX_COMPARED) ?? [];
}

export function useHistories(ids: readonly string[]): UseQueryResult<History>[] {
  return useQueries({ queries: ids.map((id) => ({ queryKey: ['star history', id], queryFn: () => readHistory(id) })) });
}

export function useComparedHistories(): UseQueryResult<History>[] {
  return useHistories(useComparedIds());
}

export function Compare({ id }: { id: string }): ReactNode {
  const [, set] = useUrlState();
  const histories = useComparedHistories();
  // An imported name gets another id when someone tracks it, and a saved link still has the old one.
  const compared = useComparedIds().map((given, index) =>
    String(histories[index]?.data?.repository.githubRepoId ?? given),
  );
  const onRadars = useAll('/api/v1/repositories', { query: { scope: 'radars' } });
  const largest = useList('/api/v1/repositories', { query: { scope: 'mine', sort: 'currentStars', limit: 100 } });
  const offered = [
    ...(onRadars.data ?? []),
    ...(largest.data ?? []),
    ...histories.flatMap(({ data }) => data?.repository ?? []),
  ];
  const toggle = (other: string): void => {
    const ids = compared.includes(other)
      ? compared.filter((known) => known !== other)
      : [...compared, other].slice(-MAX_COMPARED);
    set({ with: ids.join() });
  };
  return (
    <Menu
      trigger={
        <button type="button" className="button">
          <GitCompareArrows />
          Compare{compared.length > 0 && ` (${compared.length})`}
        </button>
      }
    >
      <MenuNote>With up to {MAX_COMPARED} from your radars, or imported</MenuNote>
      {[...new Map(offered.map(({ githubRepoId, fullName }) => [String(githubRepoId), fullName]))]
        .filter(([other]) => other !== id)
        .map(([other, name]) => (
          <MenuItem key={other} isChecked={compared.includes(other)} onSelect={() => toggle(other)}>
            {name}
          </MenuItem>
        ))}
    </Menu>
  );
}

async function readHistory(githubRepoId: string): Promise<History> {
  const params = { githubRepoId };
  const [repository, daily, weekly] = await Promise.all([
    call('GET /api/v1/repositories/:githubRepoId', { params }),
    readAll('/api/v1/repositories/:githubRepoId/stars', { params }),
    readAll('/api/v1/repositories/:githubRepoId/weekly-stars', { params }),
  ]);
  return { repository, daily, weekly };
}
