import type { Radar, RadarUsage } from '@crowsnest/contracts';
import { Radar as RadarIcon } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { flushSync } from 'react-dom';
import { useLocation } from 'wouter';
import { call } from '../api/client';
import { useAll, useGet } from '../api/queries';
import { Confirm } from '../ui/dialog';
import { Field } from '../ui/fields';
import { ForMembers } from '../ui/for-members';
import { Form } from '../ui/form';
import { useRememberedUrl } from '../ui/last-urls';
import { NavTabs, Page, Panel } from '../ui/page';
import { Empty, QueryView } from '../ui/query-states';
import { Notice } from '../ui/state';
import { EmbeddedCharts } from './embedded-charts';
import { FromStars } from './from-stars';
import { EditRadar, NewRadar } from './radar-dialogs';
import { RadarFeed } from './radar-feed';
import { HiddenRepos, SourceSummary } from './radar-source';
import { RadarTable } from './radar-table';

const REFETCH_INTERVAL_MS = 10_000;

export default function RadarsPage({ id }: { id?: string }): ReactNode {
  const radars = useAll('/api/v1/radars', { refetchIntervalMs: REFETCH_INTERVAL_MS });
  const { data: limits } = useGet('/api/v1/radars/limits');
  useRememberedUrl('/radars');
  const count = radars.data?.length ?? 0;
  const subtitle =
    limits &&
    `${count} of ${limits.radarsPerUser} radars · ${limits.trackedRepos} of ${limits.reposPerUser} repositories`;
  return (
    <Page
      title="Radars"
      subtitle={subtitle}
      actions={<NewRadar limits={limits} isAtLimit={count >= (limits?.radarsPerUser ?? Infinity)} />}
    >
      <QueryView
        query={radars}
        empty={
          <Empty icon={RadarIcon} title="You have no radar yet">
            A radar shows which repositories are taking off. Add them yourself, or let it fill itself from an owner,
            your stars or a search.
          </Empty>
        }
      >
        {(all) => {
          const radar = id ? all.find((candidate) => candidate.id === id) : all[0];
          return (
            <>
              <NavTabs
                label="Radars"
                current={`/radars/${radar?.id}`}
                tabs={all.map((each) => [`/radars/${each.id}`, each.name])}
              />
              {radar ? (
                <RadarView key={radar.id} radar={radar} limits={limits} />
              ) : (
                <Empty title="You have no radar at this address" />
              )}
            </>
          );
        }}
      </QueryView>
      <EmbeddedCharts />
    </Page>
  );
}

function RadarView({ radar, limits }: { radar: Radar; limits?: RadarUsage }): ReactNode {
  const [, navigate] = useLocation();
  const params = { id: radar.id };
  // The deleted radar stays on screen until the list has been refetched, and must not be requested in the meantime.
  const [isDeleted, setDeleted] = useState(false);
  const entries = useAll('/api/v1/radars/:id/repos', {
    params,
    refetchIntervalMs: REFETCH_INTERVAL_MS,
    isEnabled: !isDeleted,
  });
  const isFull = radar.pinnedCount >= (limits?.reposPerRadar ?? Infinity);
  const remove = async (): Promise<void> => {
    await call('DELETE /api/v1/radars/:id', { params });
    flushSync(() => setDeleted(true));
    navigate('/radars', { replace: true });
  };
  const actions = (
    <ForMembers>
      <EditRadar radar={radar} />
      <RadarFeed radar={radar} />
      <Confirm
        verb="Delete"
        what={radar.name}
        consequence="The history of its repositories is kept for 90 days."
        act={remove}
      />
    </ForMembers>
  );
  return (
    <>
      <Panel
        title={radar.name}
        note={limits && `${radar.repoCount} of ${limits.reposPerRadar} repositories`}
        actions={actions}
        isFlush
      >
        <div className="panel-body stack">
          <SourceSummary radar={radar} />
          {limits && radar.repoCount < limits.reposPerRadar && limits.trackedRepos >= limits.reposPerUser && (
            <Notice>
              Your radars are full. A repository can be added only if it is on another, or in place of one that a source
              chose.
            </Notice>
          )}
          {isFull ? (
            <Notice>This radar is full. Take a repository off it to add another.</Notice>
          ) : (
            <ForMembers>
              <Form
                submit="Add"
                isInline
                onSubmit={(values) =>
                  call('POST /api/v1/radars/:id/repos', { params, body: { repo: values.text('repo') } })
                }
                buttons={<FromStars radar={radar} entries={entries.data ?? []} />}
              >
                <Field name="repo" label="Repository" placeholder="owner/name or a URL" required />
              </Form>
            </ForMembers>
          )}
        </div>
        <QueryView query={entries} empty={<Empty icon={RadarIcon} title="Nothing is on this radar yet" />}>
          {(found) => <RadarTable radar={radar} entries={found} />}
        </QueryView>
      </Panel>
      {!isDeleted && <HiddenRepos radar={radar} />}
    </>
  );
}
