/** The text of a digest, for channels and for previews. */
import type { DigestSchedule } from '../api/digest-schedule';
import type { Digest, RadarDigest } from '../api/digests';
import { countRepos } from './causes';
import { describeDuration } from './durations';
import { describePercentage } from './figures';
import { describeActivity, formatSigned } from './momentum';
import { describeFailureRateChange, describePeriod, describeRecoveryChange } from './statistics';
import { truncate } from './truncate';

/** These keep a digest within the 3,000 characters of a Slack section. Radars come last, because they may not fit. */
const MAX_WARNINGS = 5;
const MAX_WARNING_CHARACTERS = 160;
const MAX_NAME_CHARACTERS = 70;

export function describeDigestSchedule({ day, time, timeZone }: DigestSchedule): string {
  return `${day.charAt(0).toUpperCase()}${day.slice(1)} ${time} ${timeZone}`;
}

/** Warnings come first, so that they are never cut off. */
export function describeDigest(digest: Digest): { headline: string; lines: string[] } {
  const { teams, repos, warnings, causes, flakyTests, radars = [] } = digest;
  const scope = [teams?.join(', '), repos?.join(', ')].filter(Boolean).join(' in ');
  const shownWarnings = warnings.slice(0, MAX_WARNINGS).map((warning) => shorten(warning, MAX_WARNING_CHARACTERS));
  return {
    headline: `Weekly digest${scope && ` for ${shorten(scope)}`}: ${describePeriod(digest)}`,
    lines: [
      ...toSection('Data may be missing:', shownWarnings, warnings.length),
      `Median time to recovery: ${describeRecovery(digest)}`,
      `Failure rate: ${describeFailureRate(digest)}`,
      ...describeRed(digest),
      ...toSection(
        'Top causes:',
        (causes ?? []).map(
          ({ title, repoCount, redCount }) =>
            `${shorten(title)}: ${countRepos(repoCount)}${redCount > 0 ? `, ${redCount} still red` : ''}`,
        ),
      ),
      ...toSection(
        'Flakiest tests (last 30 days):',
        (flakyTests ?? []).map(
          ({ name, repo, flakeCount }) => `${shorten(name)} in ${shorten(repo, 40)}: ${count(flakeCount, 'flake')}`,
        ),
      ),
      ...radars.flatMap(describeRadar),
    ],
  };
}

function describeRadar({ name, topMovers, activity, activityCount }: RadarDigest): string[] {
  const movers = topMovers.map(
    ({ fullName, gain, stars }) =>
      `${shorten(fullName)}: ${formatSigned(gain)} stars, to ${stars.toLocaleString('en')}`,
  );
  const items = [...movers, ...activity.map((item) => shorten(describeActivity(item).headline, 100))];
  const title = `Radar ${shorten(name)}:`;
  return items.length === 0
    ? [`${title} no gains, signals or releases`]
    : toSection(title, items, movers.length + activityCount);
}

function describeRecovery(digest: Digest): string {
  const { medianSeconds, count: recoveries } = digest.timeToRecovery;
  if (medianSeconds === null) return 'no data';
  return `${describeDuration(medianSeconds)}, ${describeRecoveryChange(digest)} (${count(recoveries, 'recovery', 'recoveries')})`;
}

function describeFailureRate(digest: Digest): string {
  const { failureRate, failures, runs } = digest;
  if (failureRate === null) return 'no data';
  return `${describePercentage(failureRate)}, ${describeFailureRateChange(digest)} (${failures.toLocaleString('en')} of ${count(runs, 'run')})`;
}

function describeRed({ redCount, longestRed, warnings, runs }: Digest): string[] {
  if (redCount === 0) return [warnings.length > 0 || runs === 0 ? 'Nothing is known to be red.' : 'Nothing is red.'];
  const listed = longestRed.map(
    ({ repo, seconds, isStartUnknown }) =>
      `${shorten(repo)}, for ${isStartUnknown ? 'at least ' : ''}${describeDuration(seconds)}`,
  );
  return toSection(`Still red: ${countRepos(redCount)}`, listed, redCount);
}

function toSection(title: string, items: readonly string[], total = items.length): string[] {
  if (total === 0) return [];
  return [
    title,
    ...items.map((item) => `• ${item}`),
    ...(total > items.length ? [`and ${total - items.length} more`] : []),
  ];
}

/** Text from outside stays on its line, so that it cannot pass for a line of the digest. */
function shorten(text: string, max = MAX_NAME_CHARACTERS): string {
  return truncate(text.replace(/\s+/g, ' '), max);
}

function count(number: number, one: string, many = `${one}s`): string {
  return `${number.toLocaleString('en')} ${number === 1 ? one : many}`;
}
