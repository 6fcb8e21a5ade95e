import { getSecretSettingName, SIGNING_PRODUCERS, type SigningProducer } from '@crowsnest/contracts';
import * as z from 'zod';
import { list, wholeNumber } from './fields';

const secrets = list.default([]);
type SecretSetting = ReturnType<typeof getSecretSettingName<SigningProducer>>;

export const ingestFields = z.object({
  ...(Object.fromEntries(SIGNING_PRODUCERS.map((name) => [getSecretSettingName(name), secrets])) as Record<
    SecretSetting,
    typeof secrets
  >),
  CROWSNEST_BRANCHES: list.default([]),
  CROWSNEST_WATCH_SECONDS: wholeNumber(1, 86_400).default(60),
  CROWSNEST_WATCH_PERCENT: wholeNumber(1, 100).default(50),
});

export type WebhookSecrets = Readonly<Record<SigningProducer, readonly string[]>>;

export interface IngestSettings {
  readonly webhookSecrets: WebhookSecrets;
  readonly branchPatterns: readonly string[];
  readonly watchIntervalMs: number;
  /** The share of GitHub's rate limit that watches may use, from 0 to 1. */
  readonly watchQuotaShare: number;
}

export function webhookSecretsFrom(getSecrets: (producer: SigningProducer) => readonly string[]): WebhookSecrets {
  return Object.fromEntries(SIGNING_PRODUCERS.map((name) => [name, getSecrets(name)])) as WebhookSecrets;
}

export function ingestSettings(fields: z.infer<typeof ingestFields>): IngestSettings {
  return {
    webhookSecrets: webhookSecretsFrom((name) => fields[getSecretSettingName(name)]),
    branchPatterns: fields.CROWSNEST_BRANCHES,
    watchIntervalMs: 1000 * fields.CROWSNEST_WATCH_SECONDS,
    watchQuotaShare: fields.CROWSNEST_WATCH_PERCENT / 100,
  };
}
