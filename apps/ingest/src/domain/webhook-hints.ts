import { normalizeKey, type WebhookQuery } from '@crowsnest/contracts';

const HINTS = new Map<string, keyof WebhookQuery>([
  ['repo', 'repo'],
  ['repository', 'repo'],
  ['defaultbranch', 'defaultBranch'],
  ['runbranch', 'runBranch'],
]);

/** Reads the query parameters of a webhook's URL. Their names may be in any case or style. */
export function parseWebhookHints(query: object): WebhookQuery {
  const hints: WebhookQuery = {};
  let branch: string | undefined;
  for (const [name, value] of Object.entries(query)) {
    const hint = HINTS.get(normalizeKey(name));
    if (hint) hints[hint] = String(value).trim();
    if (normalizeKey(name) === 'branch') branch = String(value).trim();
  }
  // `branch` names the default branch, or the run's branch if `defaultBranch` is given too.
  hints[hints.defaultBranch ? 'runBranch' : 'defaultBranch'] ??= branch;
  return hints;
}
