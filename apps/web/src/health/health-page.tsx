import {
  countRepos,
  describeFailureRateChange,
  describePercentage,
  describePeriod,
  describeRate,
  describeRecoveryChange,
  type Stats,
} from '@crowsnest/contracts';
import type { ReactNode } from 'react';
import { Link } from 'wouter';
import { getRepoPath } from '../api/fleet';
import { useGet } from '../api/queries';
import { TeamWarning } from '../tickets/team-warning';
import { TeamFilter } from '../tickets/ticket-filters';
import { AllClear } from '../tickets/watch-warnings';
import { Chart } from '../ui/charts';
import { DayFilter, FilterChip, Segments, useUrlState } from '../ui/filters';
import { Page, Panel, StatGrid } from '../ui/page';
import { Empty, QueryView } from '../ui/query-states';
import { duration, formatNumber, pluralize } from '../ui/text';
import { CsvLink } from './csv-link';
import { DigestPanels } from './digest-panels';
import { FlakyTests } from './flaky-tests';
import { Ranking } from './ranking';
import { TeamTable } from './team-table';

const percent = (value: number): string => `${value.toLocaleString('en', { maximumFractionDigits: 1 })}%`;

const withChange = (note: string, change: string | undefined): string => (change ? `${note}, ${change}` : note);

/** Axis steps in seconds, at round units of time. */
const TIME_STEPS = [15, 60, 300, 900, 1_800, 3_600, 7_200, 14_400, 43_200, 86_400, 259_200, 604_800, 2_592_000];

export default function HealthPage(): ReactNode {
  const [get] = useUrlState();
  const repo = get('repo');
  const team = repo ? undefined : get('team');
  const from = get('from');
  const to = get('to');
  const period = { from, to, days: from ? undefined : get('days') };
  const stats = useGet('/api/v1/stats', { query: { ...period, repo, team }, refetchIntervalMs: 30_000 });
  const filters = (
    <>
      {repo ? <FilterChip name="repo" label="Repository" /> : <TeamFilter />}
      {!from && (
        <Segments
          name="days"
          label="Period"
          usual="30"
          options={[
            ['7', '7 days'],
            ['30', '30 days'],
            ['90', '90 days'],
          ]}
        />
      )}
      <DayFilter name="from" label="From" />
      <DayFilter name="to" label="To" />
      <CsvLink path="/api/v1/stats" query={{ ...period, repo, team }} label="Download the days as CSV" />
    </>
  );
  return (
    <Page
      title="Health"
      subtitle={
        repo ? <Link href={getRepoPath(repo)}>{repo}</Link> : 'How often the fleet breaks, and how quickly it recovers'
      }
      actions={filters}
    >
      <TeamWarning />
      <QueryView query={stats}>
        {(found) =>
          found.runs + found.episodes + found.longestRed.length > 0 ? (
            <Report stats={found} />
          ) : (
            <Empty title="No run has finished in this period" />
          )
        }
      </QueryView>
      {stats.data && !repo && !team && <TeamTable period={period} />}
      {stats.data && !repo && <DigestPanels period={period} team={team} />}
      {!team && <FlakyTests repo={repo} />}
    </Page>
  );
}

function Report({ stats }: { stats: Stats }): ReactNode {
  const {
    timeToRecovery: { medianSeconds, p90Seconds, count },
    failureRate,
    failures,
    runs,
    episodes,
    episodesPerDay,
    daily,
    longestRed,
    flakiest,
  } = stats;
  const rows = daily.map((day) => ({
    date: day.date,
    median: day.timeToRecovery.medianSeconds,
    p90: day.timeToRecovery.p90Seconds,
    episodes: day.episodes,
    rate: day.failureRate === null ? null : 100 * day.failureRate,
  }));
  const longest = Math.max(1, ...rows.map(({ p90 }) => p90 ?? 0));
  const step = TIME_STEPS.find((seconds) => longest / seconds <= 5) ?? longest;
  const ticks = Array.from({ length: Math.ceil(longest / step) + 1 }, (_, index) => index * step);
  return (
    <>
      <p className="muted">
        {describePeriod(stats)}
        {stats.previous && `, compared with ${describePeriod(stats.previous)}`}
      </p>
      <StatGrid
        items={[
          [
            'Median time to recovery',
            medianSeconds === null ? '–' : duration(medianSeconds),
            withChange(`of ${pluralize(count, 'recovery', 'recoveries')}`, describeRecoveryChange(stats)),
          ],
          ['90th percentile', p90Seconds === null ? '–' : duration(p90Seconds), '90% recover faster'],
          [
            'Failure rate',
            failureRate === null ? '–' : describePercentage(failureRate),
            withChange(`${formatNumber(failures)} of ${pluralize(runs, 'run')}`, describeFailureRateChange(stats)),
          ],
          ['Episodes a day', describeRate(episodesPerDay), `${formatNumber(episodes)} in all`],
        ]}
      />
      <Panel title="Time to recovery" note="From the first red run until all pass, by the day on which it ended">
        {count === 0 ? (
          <Empty title="Nothing has recovered in this period" />
        ) : (
          <Chart
            label="Time to recovery"
            rows={rows}
            ticks={ticks}
            format={duration}
            formatTick={(seconds) => duration(seconds).replaceAll(' ', '').replace('min', 'm')}
            series={[
              { key: 'median', label: 'Median' },
              { key: 'p90', label: '90th percentile' },
            ]}
          />
        )}
      </Panel>
      <div className="columns">
        <Panel title="Failure rate">
          <Chart
            label="Failure rate"
            rows={rows}
            format={percent}
            height={180}
            series={[{ key: 'rate', label: 'Failed' }]}
          />
        </Panel>
        <Panel title="Episodes">
          <Chart
            label="Episodes a day"
            rows={rows}
            format={formatNumber}
            height={180}
            series={[{ key: 'episodes', label: 'Opened', isBar: true }]}
          />
        </Panel>
        <Panel title="Longest red" note={`Red now: ${countRepos(stats.redCount)}`}>
          <Ranking
            empty={<AllClear />}
            items={longestRed.map(({ repo, ticketId, seconds, isStartUnknown }) => ({
              label: repo,
              to: `/tickets/${ticketId}`,
              value: seconds,
              text: `${isStartUnknown ? 'at least ' : ''}${duration(seconds)}`,
            }))}
          />
        </Panel>
        <Panel title="Flakiest workflows" note="Failed, and then passed on the same commit">
          <Ranking
            empty={<Empty title="No flake has been seen" />}
            items={flakiest.map(({ repo, workflowName, flakes }) => ({
              label: [repo, workflowName].filter(Boolean).join(' · '),
              to: getRepoPath(repo),
              value: flakes,
              text: `${flakes}×`,
            }))}
          />
        </Panel>
      </div>
    </>
  );
}
