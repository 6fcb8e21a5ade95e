import { ApiError, parseInput } from '@crowsnest/contracts';
import { GithubClients, type Installations } from '@crowsnest/github';
import { errorMessage, withTimeout } from '@crowsnest/utils';
import { Injectable } from '@nestjs/common';
import * as z from 'zod';
import type { IgnoredEvent } from '../domain/parsed-event';
import { InstallationsService } from '../installations/installations.service';
import { GITHUB_REPO_EVENTS } from '../producers/github';
import type { IncomingWebhook } from '../producers/producer';
import { PollJob } from '../watches/poll.job';
import { isMirrorEvent } from './mirror-webhook';

const ALLOW_LIST = 'CROWSNEST_GITHUB_APP_ALLOWED_OWNERS';
const INSTALLATION_EVENTS = ['installation', 'installation_repositories'];
/** With the lookups for a run, this stays within the 10 s that GitHub waits for an answer. */
const OWNER_DEADLINE_MS = 3_000;

const installationEventSchema = z.object({
  action: z.string().max(100),
  installation: z.object({
    id: z.int(),
    // An enterprise has no login.
    account: z
      .object({
        login: z
          .string()
          .regex(/^[\w-]{1,100}$/)
          .optional(),
      })
      .nullish(),
    suspended_at: z.string().nullish(),
  }),
});
/** Only an App's deliveries have `installation`. Those of a repository's or an organization's webhook do not. */
const appDeliverySchema = z.object({ installation: z.object({}) });
const repoEventSchema = z.object({ repository: z.object({ full_name: z.string().max(300) }) });

/** Handles what is special about the GitHub App's deliveries. Their signature has already been checked. */
@Injectable()
export class GithubAppService {
  constructor(
    private readonly github: GithubClients,
    private readonly installationsService: InstallationsService,
    private readonly pollJob: PollJob,
  ) {}

  /** Returns undefined if the delivery is to be read like that of any webhook. */
  async intercept({ header, payload }: IncomingWebhook): Promise<IgnoredEvent | undefined> {
    const { installations } = this.github;
    const eventType = header('x-github-event') ?? '';
    if (!installations) return undefined;
    if (INSTALLATION_EVENTS.includes(eventType)) return { ignored: await this.applyChange(installations, payload()) };
    if (!GITHUB_REPO_EVENTS.includes(eventType) && !isMirrorEvent(eventType)) return undefined;

    const body = payload();
    if (!appDeliverySchema.safeParse(body).success) return undefined;
    // An organization's own labels belong to no repository.
    if (eventType === 'label' && !repoEventSchema.safeParse(body).success) return undefined;
    const repo = parseInput(repoEventSchema, body).repository.full_name;
    const [owner = ''] = repo.split('/');
    if (await isTrusted(installations, owner)) return undefined;
    return { ignored: `${owner} does not own the GitHub App, and is not in ${ALLOW_LIST}.`, repo };
  }

  /** Returns what was done, for the receipt. */
  private async applyChange(installations: Installations, payload: unknown): Promise<string> {
    const { action, installation } = parseInput(installationEventSchema, payload);
    const owner = installation.account?.login;
    if (!owner) return 'Only installations on a user or an organization are used.';
    installations.expire();
    this.pollJob.reloadInstallations();
    if (action === 'deleted') return `The App was uninstalled from ${owner}. The watches that used it will fail.`;
    if (action === 'suspend' || installation.suspended_at)
      return `The App is suspended on ${owner}. The watches that use it will fail.`;
    if (!installations.isOnAllowList(owner)) return `No watch was started, because ${owner} is not in ${ALLOW_LIST}.`;
    return (await this.installationsService.startWatch({ id: installation.id, owner }))
      ? `The App was installed on ${owner}, and a watch on ${owner}/* was started.`
      : `The App's installation on ${owner} has changed. Its watches will follow at their next poll.`;
  }
}

async function isTrusted(installations: Installations, owner: string): Promise<boolean> {
  try {
    return await withTimeout(installations.isTrusted(owner), OWNER_DEADLINE_MS, 'GitHub');
  } catch (error) {
    throw new ApiError(
      'github-unavailable',
      `${owner} is not in ${ALLOW_LIST}, and it is not known who owns the GitHub App. ${errorMessage(error)}.`,
    );
  }
}
