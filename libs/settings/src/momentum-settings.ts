import * as z from 'zod';
import { decimal, wholeNumber } from './fields';

const count = wholeNumber(0, 1_000_000_000);
const limit = wholeNumber(1, 1_000_000);

export const momentumFields = z.object({
  DATABASE_URL: z.url({ protocol: /^postgres(ql)?$/, error: 'must be a postgres:// URL' }).optional(),
  CROWSNEST_METRIC_RETENTION_DAYS: wholeNumber(0, 36_500).default(90),
  CROWSNEST_RADARS_PER_USER: limit.default(5),
  CROWSNEST_REPOS_PER_RADAR: limit.default(25),
  CROWSNEST_REPOS_PER_USER: limit.default(50),
  CROWSNEST_CANDIDATES_PER_RADAR: wholeNumber(1, 1_000).default(1_000),
  CROWSNEST_RADAR_NAME_LENGTH: wholeNumber(1, 1_000).default(50),
  CROWSNEST_SPIKE_STARS: count.default(100),
  CROWSNEST_SPIKE_GAIN: decimal.default(50),
  CROWSNEST_SPIKE_PERCENT: decimal.default(25),
  CROWSNEST_BREAKOUT_GAIN: decimal.default(50),
  CROWSNEST_BREAKOUT_FACTOR: decimal.default(5),
  CROWSNEST_COLD_START_GAIN: decimal.default(50),
  CROWSNEST_COLD_START_PERCENT: decimal.default(5),
  CROWSNEST_DECLINE_LOSS: decimal.default(25),
  CROWSNEST_DECLINE_PERCENT: decimal.default(0.5),
  CROWSNEST_GLITCH_LOSS: decimal.default(50),
  CROWSNEST_GLITCH_PERCENT: decimal.default(50),
});

export interface RadarLimits {
  readonly radarsPerUser: number;
  readonly reposPerRadar: number;
  readonly reposPerUser: number;
  readonly candidatesPerRadar: number;
  readonly nameCharacters: number;
}

/** Gains and losses are in stars, and percentages refer to the previous star count. */
export interface SignalThresholds {
  readonly spike: { readonly stars: number; readonly gain: number; readonly percent: number };
  readonly breakout: { readonly gain: number; readonly factor: number };
  readonly coldStart: { readonly gain: number; readonly percent: number };
  readonly decline: { readonly loss: number; readonly percent: number };
  readonly glitch: { readonly loss: number; readonly percent: number };
}

export interface MomentumSettings {
  /** If this is unset, the embedded engine is used. */
  readonly databaseUrl?: string;
  /** With 0, metrics are kept for ever. */
  readonly retentionDays: number;
  readonly limits: RadarLimits;
  readonly thresholds: SignalThresholds;
}

export function momentumSettings(fields: z.infer<typeof momentumFields>): MomentumSettings {
  return {
    databaseUrl: fields.DATABASE_URL,
    retentionDays: fields.CROWSNEST_METRIC_RETENTION_DAYS,
    limits: {
      radarsPerUser: fields.CROWSNEST_RADARS_PER_USER,
      reposPerRadar: fields.CROWSNEST_REPOS_PER_RADAR,
      reposPerUser: fields.CROWSNEST_REPOS_PER_USER,
      candidatesPerRadar: fields.CROWSNEST_CANDIDATES_PER_RADAR,
      nameCharacters: fields.CROWSNEST_RADAR_NAME_LENGTH,
    },
    thresholds: {
      spike: {
        stars: fields.CROWSNEST_SPIKE_STARS,
        gain: fields.CROWSNEST_SPIKE_GAIN,
        percent: fields.CROWSNEST_SPIKE_PERCENT,
      },
      breakout: { gain: fields.CROWSNEST_BREAKOUT_GAIN, factor: fields.CROWSNEST_BREAKOUT_FACTOR },
      coldStart: { gain: fields.CROWSNEST_COLD_START_GAIN, percent: fields.CROWSNEST_COLD_START_PERCENT },
      decline: { loss: fields.CROWSNEST_DECLINE_LOSS, percent: fields.CROWSNEST_DECLINE_PERCENT },
      glitch: { loss: fields.CROWSNEST_GLITCH_LOSS, percent: fields.CROWSNEST_GLITCH_PERCENT },
    },
  };
}
