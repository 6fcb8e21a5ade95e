import type { Environment } from '@crowsnest/settings';
import type { FakeGitlab } from '@crowsnest/testing';

export const WEBHOOK_SECRET = 'a-webhook-secret';

/** With these, the services accept GitHub's and GitLab's webhooks, and call this GitLab. */
export function getProducerSettings(gitlab: FakeGitlab): Environment {
  return {
    GITLAB_URL: gitlab.url,
    GITLAB_TOKEN: gitlab.token,
    CROWSNEST_GITHUB_WEBHOOK_SECRET: WEBHOOK_SECRET,
    CROWSNEST_GITLAB_WEBHOOK_SECRET: WEBHOOK_SECRET,
  };
}
