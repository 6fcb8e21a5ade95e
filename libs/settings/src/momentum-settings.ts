import { z } from 'zod';
import { decimal, wholeNumber } from './fields';

const count = wholeNumber(0, 1_000_000_000);
const limit = wholeNumber(1, 1_000_000);

export const momentumFields = z.object({
  DATABASE_URL: z.url({ protocol: /^postgres(ql)?$/, error: 'must be a postgres:// URL' }).optional(),
  CROWSNEST_METRIC_RETENTION_DAYS: wholeNumber(0, 36_500).default(90),
  CROWSNEST_RADARS_PER_USER: limit.default(5),
  CROWSNEST_REPOS_PER_RADAR: limit.default(25),
  CROWSNEST_REPOS_PER_USER: limit.default(50),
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
  readonly nameCharacters: number;
}

/** Gains and losses are in stars, and percentages are of the last count. */
export interface SignalThresholds {
  readonly spike: { readonly stars: number; readonly gain: number; readonly percent: number };
  readonly breakout: { readonly gain: number; readonly factor: number };
  readonly coldStart: { readonly gain: number; readonly percent: number };
  readonly decline: { readonly loss: number; readonly percent: number };
  readonly glitch: { readonly loss: number; readonly percent: number };
}

export interface MomentumSettings {
  /** Unset means the embedded engine. */
  readonly databaseUrl?: string;
  /** 0 keeps metrics for ever. */
  readonly retentionDays: number;
  readonly limits: RadarLimits;
  readonly thresholds: SignalThresholds;
}

export function momentumSettings(read: z.infer<typeof momentumFields>): MomentumSettings {
  return {
    databaseUrl: read.DATABASE_URL,
    retentionDays: read.CROWSNEST_METRIC_RETENTION_DAYS,
    limits: {
      radarsPerUser: read.CROWSNEST_RADARS_PER_USER,
      reposPerRadar: read.CROWSNEST_REPOS_PER_RADAR,
      reposPerUser: read.CROWSNEST_REPOS_PER_USER,
      nameCharacters: read.CROWSNEST_RADAR_NAME_LENGTH,
    },
    thresholds: {
      spike: {
        stars: read.CROWSNEST_SPIKE_STARS,
        gain: read.CROWSNEST_SPIKE_GAIN,
        percent: read.CROWSNEST_SPIKE_PERCENT,
      },
      breakout: { gain: read.CROWSNEST_BREAKOUT_GAIN, factor: read.CROWSNEST_BREAKOUT_FACTOR },
      coldStart: { gain: read.CROWSNEST_COLD_START_GAIN, percent: read.CROWSNEST_COLD_START_PERCENT },
      decline: { loss: read.CROWSNEST_DECLINE_LOSS, percent: read.CROWSNEST_DECLINE_PERCENT },
      glitch: { loss: read.CROWSNEST_GLITCH_LOSS, percent: read.CROWSNEST_GLITCH_PERCENT },
    },
  };
}
