import { listQuerySchema } from '@crowsnest/contracts';
import type { Repository } from '@crowsnest/entities';
import type { RepoCall } from '../api/call';
import { nodeId, type Json, type View } from '../api/view';
import { fromItems } from '../lists/sources';
import { urlsOf } from '../repos/present';
import type { Label } from './labels';

export function presentLabel(view: View, repo: Repository, { id, name, color, description }: Label): Json {
  const url = `${urlsOf(view, repo).url}/labels/${encodeURIComponent(name)}`;
  return {
    id,
    node_id: nodeId('Label', id),
    url,
    name,
    color,
    default: false,
    description: description ?? null,
    archived_at: null,
    archived_by: null,
  };
}

/** By name. */
export function pageOfLabels(call: RepoCall, labels: readonly Label[]): Promise<Json[]> {
  const source = fromItems(labels, ({ name }) => Buffer.from(name.toLowerCase()).toString('hex'));
  const listing = { sources: [source], isDescending: false, total: labels.length };
  return call.page(call.query('Label', listQuerySchema), listing, (label) => presentLabel(call, call.repo, label));
}
