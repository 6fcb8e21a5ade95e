/** The text of activity and stalls, for notifications, feeds, digests, pages and commands. */
import type { Activity, Pause, Stall } from '../api/momentum';
import type { RadarSource } from '../api/radar-sources';
import type { StarChartQuery } from '../api/star-charts';

const PHRASES = {
  spike: 'is spiking',
  breakout: 'is breaking out',
  coldStart: 'is off to a fast start',
  decline: 'is losing stars',
  stalled: 'has stalled',
  archived: 'was archived',
};

export function formatSigned(count: number): string {
  return count.toLocaleString('en', { signDisplay: 'exceptZero' });
}

/** `detail` may be empty. */
export function describeActivity(activity: Activity): { headline: string; detail: string } {
  const { type, fullName, metric, release, precedingRelease, stall, radar, reason } = activity;
  if (type === 'release') {
    const headline = `${fullName} ${release?.isPrerelease ? 'has a prerelease,' : 'released'} ${release?.tagName}`;
    return { headline, detail: release?.name === release?.tagName ? '' : (release?.name ?? '') };
  }
  if (type === 'newcomer') return { headline: `${fullName} is new on the radar ${radar?.name}`, detail: reason ?? '' };
  const details = [
    metric &&
      `${formatSigned(Math.round(metric.dailyChange ?? 0))} stars in a day, to ${metric.starCount.toLocaleString('en')}.`,
    precedingRelease && `It released ${precedingRelease.tagName} on ${precedingRelease.publishedAt.slice(0, 10)}.`,
    stall && describeStall(stall),
  ];
  return { headline: `${fullName} ${PHRASES[type]}`, detail: details.filter(Boolean).join(' ') };
}

export function describeStall({ releases, closings }: Stall): string {
  const describe = (what: string, pause: Pause | null): string[] => {
    if (!pause) return [];
    const days = Math.round(pause.usualGapDays);
    return [
      `${what} since ${pause.lastAt.slice(0, 10)}, after one about every ${days === 1 ? 'day' : `${days} days`}.`,
    ];
  };
  return [...describe('No release', releases), ...describe('No issue closed', closings)].join(' ');
}

export function describeRadarSource({ owner, starredBy, search }: RadarSource): string {
  if (owner !== undefined) return `the repositories of ${owner}`;
  return starredBy === undefined ? `the search ${search}` : `the stars of ${starredBy}`;
}

/** Adds the options of its look to a star chart's URL. */
export function toChartUrl(url: string, options: StarChartQuery): string {
  const query = Object.entries(options).flatMap(([name, value]) => (value === undefined ? [] : `${name}=${value}`));
  return query.length > 0 ? `${url}?${query.join('&')}` : url;
}
