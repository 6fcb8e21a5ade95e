import { describeStall, type Release, type TrackedRepository } from '@crowsnest/contracts';
import type { UseQueryResult } from '@tanstack/react-query';
import { RefreshCw } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link } from 'wouter';
import { useAction } from '../api/actions';
import { call } from '../api/client';
import { getRepoPath } from '../api/fleet';
import { useAll, useGet } from '../api/queries';
import { ActionButton } from '../ui/action-button';
import { Segments, useUrlState } from '../ui/filters';
import { ForMembers } from '../ui/for-members';
import { Page, Panel, StatGrid } from '../ui/page';
import { Empty, QueryError, QueryView } from '../ui/query-states';
import { Notice } from '../ui/state';
import { formatNumber, Time } from '../ui/text';
import { Compare, useComparedHistories, useHistories } from './compare';
import { EmbedChart } from './embedded-charts';
import { IssueMetrics } from './issue-metrics';
import { StarCharts } from './star-charts';
import type { History, View } from './star-rows';
import { DataAge, WeeklyChange } from './weekly-change';

const RELEASES_SHOWN = 8;
const PERIODS = [
  ['30', '30 days'],
  ['90', '90 days'],
  ['365', '1 year'],
  ['all', 'All'],
] as const;

export default function MomentumPage({ id }: { id: string }): ReactNode {
  const params = { githubRepoId: id };
  const query = useGet('/api/v1/repositories/:githubRepoId', { params });
  const { data: repository } = query;
  const refresh = useAction(() => call('POST /api/v1/repositories/:githubRepoId/refresh', { params }));
  const releases = useAll('/api/v1/repositories/:githubRepoId/releases', { params, query: { order: 'desc' } });
  const [get] = useUrlState();
  const others = useComparedHistories();
  const isByAge = get('align') === 'age';
  const usualDays = isByAge || repository?.isReadingCurrent === false ? 'all' : '90';
  const view = { days: Number(get('days') ?? usualDays) || Infinity, isByAge, isLog: get('scale') === 'log' };
  const actions = repository && (
    <>
      <Compare id={String(repository.githubRepoId)} />
      <ForMembers>
        <EmbedChart
          repositories={[repository, ...others.flatMap(({ data }) => data?.repository ?? [])]}
          look={{
            scale: view.isLog ? 'log' : undefined,
            align: isByAge ? 'age' : undefined,
            days: Number.isFinite(view.days) ? view.days : undefined,
          }}
        />
      </ForMembers>
      <Link className="button" href={getRepoPath(repository.fullName)}>
        Overview
      </Link>
      {repository.githubRepoId > 0 && (
        <ForMembers>
          <ActionButton isBusy={refresh.isPending} onClick={() => refresh.run()}>
            <RefreshCw />
            Refresh
          </ActionButton>
        </ForMembers>
      )}
    </>
  );
  return (
    <Page
      title={repository?.fullName ?? 'Momentum'}
      back={{ label: 'Radars', to: '/radars' }}
      subtitle={repository?.description}
      actions={actions}
    >
      <QueryView query={query}>{(found) => <Overview repository={found} />}</QueryView>
      <div className="line wide">
        <Segments name="days" label="Period" options={PERIODS} usual={usualDays} />
        <Segments
          name="scale"
          label="Scale"
          options={[
            ['linear', 'Linear'],
            ['log', 'Log'],
          ]}
        />
        <Segments
          name="align"
          label="Alignment"
          options={[
            ['date', 'By date'],
            ['age', 'By age'],
          ]}
        />
      </div>
      {repository && <Stars repository={repository} others={others} releases={releases.data ?? []} view={view} />}
      <div className="columns">
        <Panel title="Issues">
          <IssueMetrics githubRepoId={id} />
        </Panel>
        <Panel title="Latest releases" isFlush>
          <QueryView
            query={{ data: releases.data, error: releases.error, refetch: releases.refetch }}
            empty={<Empty title="No releases yet" />}
          >
            {(found) => (
              <ul className="rows">
                {found.slice(0, RELEASES_SHOWN).map(({ githubId, tagName, name, isPrerelease, publishedAt }) => (
                  <li key={githubId}>
                    <div className="line grow">
                      <strong>{tagName}</strong>
                      {name !== tagName && name}
                      {isPrerelease && <span className="tag">Prerelease</span>}
                    </div>
                    <span className="muted">
                      <Time at={publishedAt} />
                    </span>
                  </li>
                ))}
              </ul>
            )}
          </QueryView>
        </Panel>
      </div>
    </Page>
  );
}

function Overview({ repository }: { repository: TrackedRepository }): ReactNode {
  const { currentStars, language, isStale, syncError, isArchived, stall } = repository;
  return (
    <>
      {(isStale || syncError) && <Notice>This is out of date. {syncError ?? 'GitHub is not answering'}.</Notice>}
      {isArchived && <Notice>This repository is archived.</Notice>}
      {stall && <Notice>This repository has stalled. {describeStall(stall)}</Notice>}
      <StatGrid
        items={[
          ['Stars', formatNumber(currentStars)],
          ['In 7 days', <WeeklyChange repository={repository} />],
          ['Language', language ?? '–'],
          ['Data from', <DataAge repository={repository} />],
        ]}
      />
    </>
  );
}

interface StarsProps {
  readonly repository: TrackedRepository;
  readonly others: readonly UseQueryResult<History>[];
  readonly releases: readonly Release[];
  readonly view: View;
}

function Stars({ repository, others, releases, view }: StarsProps): ReactNode {
  const [own] = useHistories([String(repository.githubRepoId)]);
  return (
    own && (
      <QueryView query={own}>
        {(history) => (
          <>
            {others.map((other, index) => other.error && <QueryError key={index} query={other} />)}
            <StarCharts
              histories={[history, ...others.flatMap(({ data }) => data ?? [])]}
              releases={releases}
              view={view}
            />
          </>
        )}
      </QueryView>
    )
  );
}
