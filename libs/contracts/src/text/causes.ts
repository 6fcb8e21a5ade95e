/** How a cause is put into words, in messages, on pages and in the CLI. */
import type { Cause, CauseCounts } from '../api/causes';
import { parseSignature, type SignatureKind } from '../api/signatures';

interface Wording {
  readonly title: (subject: string) => string;
  /** Follows a number of repositories, in the singular and in the plural. */
  readonly verbs: readonly [string, string];
}

const FAILS_IN = ['fails in', 'fail in'] as const;

/** A rule's subject is only its id, so its cause takes the rule's title. */
const WORDINGS: Readonly<Partial<Record<SignatureKind, Wording>>> = {
  action: { title: (subject) => `The action ${subject} fails`, verbs: FAILS_IN },
  workflow: { title: (subject) => `The workflow ${subject} fails`, verbs: FAILS_IN },
  host: { title: (subject) => `${subject} cannot be reached`, verbs: ['cannot reach', 'cannot reach'] },
  image: { title: (subject) => `The image ${subject} cannot be pulled`, verbs: ['cannot pull', 'cannot pull'] },
  package: {
    title: (subject) => `The package ${subject} cannot be installed`,
    verbs: ['cannot install', 'cannot install'],
  },
  runner: { title: (subject) => `No runner matches ${subject}`, verbs: ['has no runner for', 'have no runner for'] },
};

export function getSignatureTitle(signature: string): string | undefined {
  const { kind, subject } = parseSignature(signature);
  return WORDINGS[kind]?.title(subject);
}

/** Returns a sentence such as "60 repositories fail in acme/setup-toolchain@v3". */
export function describeCause({ title, signature }: Pick<Cause, 'title' | 'signature'>, count: number): string {
  const { kind, subject } = parseSignature(signature);
  const wording = WORDINGS[kind];
  if (wording?.title(subject) === title) return `${countRepos(count)} ${wording.verbs[count === 1 ? 0 : 1]} ${subject}`;
  return `${countRepos(count)} ${count === 1 ? 'fails' : 'fail'} (${title})`;
}

/** Returns text such as "2 still red, 34 recovered, 1 resolved without a passing run". */
export function describeProgress({ redCount, recoveredCount, otherCount, resolvedCount }: CauseCounts): string {
  const parts = [
    [redCount, 'still red'],
    [recoveredCount, 'recovered'],
    [otherCount, 'red for another reason'],
    [resolvedCount, 'resolved without a passing run'],
  ] as const;
  return parts.flatMap(([count, text]) => (count > 0 ? `${count.toLocaleString('en')} ${text}` : [])).join(', ');
}

/** Only passing runs count. A cause whose tickets were resolved by hand is over, but has not recovered. */
export function haveAllRecovered({ repoCount, recoveredCount }: Pick<Cause, 'repoCount' | 'recoveredCount'>): boolean {
  return repoCount > 0 && recoveredCount === repoCount;
}

export function countRepos(count: number): string {
  return `${count.toLocaleString('en')} ${count === 1 ? 'repository' : 'repositories'}`;
}
