import { SEARCH_FIELDS } from '@crowsnest/contracts';
import { sum } from 'es-toolkit';
import type { Entry, MainFacts } from './entry';
import { getRepoId, keys } from './keys';
import { terms } from './terms';
import { toTsvector } from './tsvector';

/** What a search matches and sorts: an issue or a pull request with its comments, a ticket, or a diagnosis. */
export interface Document extends Pick<MainFacts, 'kind' | 'created' | 'updated' | 'closed' | 'merged'> {
  readonly key: string;
  readonly repo_id: number;
  readonly comments: number;
  readonly reactions: number;
  readonly reaction_counts: Readonly<Record<string, number>>;
  /** A `tsvector`, as text. */
  readonly terms: string;
}

/**
 * Builds a document from its entries. `names` has the entries of labels and milestones by their keys. Returns undefined
 * if its main entry is deleted, or has not arrived.
 */
export function buildDocument(
  key: string,
  entries: readonly Entry[],
  names: ReadonlyMap<string, Entry>,
): Document | undefined {
  const main = entries.find((entry) => entry.key === keys.main(key));
  if (main?.facts?.type !== 'main') return undefined;
  const { kind, created, closed, merged } = main.facts;
  const repoId = getRepoId(key);
  const comments = entries.flatMap(({ facts }) => (facts?.type === 'comment' ? facts : []));
  const later = entries.find(({ facts, version }) => facts?.type === 'reactions' && version > main.version)?.facts;
  const { reactionCounts = {} } = later?.type === 'reactions' ? later : main.facts;

  const nameTerms = (main.facts.names ?? []).flatMap(({ id, type, name }) => {
    const entry = names.get(keys.name(repoId, id));
    if (entry?.facts === null) return [];
    return [terms.id(id), terms.has(type), terms.name(type, entry?.facts.type === type ? entry.facts.name : name)];
  });
  const texts = [main, ...entries.filter((other) => other !== main)].flatMap((entry) =>
    SEARCH_FIELDS.map((field) => ({ field, words: entry[field]?.split(' ').filter(Boolean) ?? [] })),
  );
  const filterTerms = [...main.facts.terms, ...nameTerms, ...comments.flatMap((comment) => comment.terms)];
  return {
    key,
    kind,
    repo_id: repoId,
    created,
    closed,
    merged,
    updated: comments.reduce((latest, comment) => Math.max(latest, comment.created), main.facts.updated),
    comments: comments.filter(({ isOnLine }) => !isOnLine).length,
    reactions: sum(Object.values(reactionCounts)),
    reaction_counts: reactionCounts,
    terms: toTsvector(filterTerms, texts),
  };
}
