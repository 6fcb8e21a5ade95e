import { isSameName } from '@crowsnest/contracts';
import { findNearestName } from '@crowsnest/utils';
import { uniqBy } from 'es-toolkit';

export function findUnknownTeams(names: readonly string[], known: readonly string[]): string[] {
  return uniqBy(names, (name) => name.toLowerCase()).filter((name) => !known.some((other) => isSameName(name, other)));
}

export function describeUnknownTeam(name: string, known: readonly string[]): string {
  const nearest = findNearestName(name, known);
  return `No team is named "${name}".${nearest ? ` Did you mean "${nearest}"?` : ''}`;
}
