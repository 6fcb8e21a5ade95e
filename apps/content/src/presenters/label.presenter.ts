import type { Label, Repository } from '@crowsnest/entities';
import { getRepoUrls } from './repo.presenter';
import { toNodeId, type Json, type View } from './view';

export function presentLabel(view: View, repo: Repository, { id, name, color, description }: Label): Json {
  const url = `${getRepoUrls(view, repo).url}/labels/${encodeURIComponent(name)}`;
  return {
    id,
    node_id: toNodeId('Label', id),
    url,
    name,
    color,
    default: false,
    description: description ?? null,
    archived_at: null,
    archived_by: null,
  };
}
