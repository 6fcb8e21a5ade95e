import {
  isSameName,
  parseMirrorTarget,
  ROUTES,
  type Mirror,
  type MirroredRepo,
  type NewMirror,
} from '@crowsnest/contracts';
import { setTimeout as sleep } from 'node:timers/promises';
import { CliError, ExitCode } from '../output/cli-error';
import { formatCount, formatNumber, sanitize } from '../output/print';
import { Progress } from '../output/progress';
import { ApiClient, withId } from './api-client';

const POLL_INTERVAL_MS = 500;
/** A failing mirror is tried again, so a short outage is waited out. */
const MAX_FAILING_MS = 60_000;

/** A mirror, and one of its repositories if the input named only that. */
export interface MirrorSelection {
  readonly mirror: Mirror;
  readonly repo?: MirroredRepo;
}

/** `input` is a mirror's target or id, or the name of one of its repositories, here or on GitHub. */
export async function selectMirror(client: ApiClient, input: string): Promise<MirrorSelection> {
  const name = parseMirrorTarget(input) ?? '';
  const mirrors = await client.list(ROUTES.listMirrors);
  const whole = mirrors.find(({ id, target }) => id === input || isSameName(target, name));
  if (whole) return { mirror: whole };
  for (const mirror of mirrors) {
    const repos = await listMirroredRepos(client, mirror);
    const repo = repos.find((known) => isSameName(known.repo, name) || isSameName(known.upstream, name));
    if (repo) return { mirror, repo: mirror.target.endsWith('/*') ? repo : undefined };
  }
  throw new CliError(ExitCode.failed, `${input} is not mirrored.`);
}

export function listMirroredRepos(client: ApiClient, { id }: Mirror): Promise<MirroredRepo[]> {
  return client.list(withId(ROUTES.listMirroredRepos, id));
}

/** Safe to repeat: a mirror that exists is returned. */
export async function addMirror(client: ApiClient, request: NewMirror): Promise<Mirror> {
  const { target, owner } = request;
  const known = (await client.list(ROUTES.listMirrors)).find((mirror) => isSameName(mirror.target, target));
  if (known && owner && !isSameName(known.owner, owner))
    throw new CliError(ExitCode.failed, `${target} is already mirrored, under the owner ${known.owner}.`);
  return known ?? client.call(ROUTES.createMirror, { body: request });
}

/** Shows progress until the mirror has been imported, and has every change from before `since`. */
export async function waitUntilSynced(client: ApiClient, { id }: Mirror, since = ''): Promise<Mirror> {
  const progress = new Progress('copied');
  let healthyAt: number = Date.now();
  let shownError: string | null = null;
  for (; ; await sleep(POLL_INTERVAL_MS)) {
    const mirror = await client.call(ROUTES.getMirror, { id });
    const { status, error, syncedAt, repoCount, importedCount } = mirror;
    if (syncedAt ? syncedAt >= since : status === 'ok') return mirror;
    if (status !== 'failing') healthyAt = Date.now();
    if (Date.now() - healthyAt > MAX_FAILING_MS)
      throw new CliError(ExitCode.failed, `${mirror.target} is failing: ${error}. The server keeps trying.`);
    if (error && error !== shownError) progress.note(`${sanitize(error)}. The server goes on by itself.`);
    shownError = error;
    const repos =
      repoCount > 1 ? `${formatNumber(importedCount)} of ${formatNumber(repoCount)} repositories done, ` : '';
    progress.showText(repos + describeCounts(mirror));
  }
}

export function describeCounts({ issueCount, pullCount, commentCount }: Mirror): string {
  return `${formatCount(issueCount, 'issue')}, ${formatCount(pullCount, 'pull request')} and ${formatCount(commentCount, 'comment')}`;
}
