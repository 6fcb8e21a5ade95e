import { ME, MY_TEAMS, NOBODY } from '@crowsnest/contracts';
import type { ReactNode } from 'react';
import { useGet } from '../api/queries';
import { useSession } from '../api/session';
import type { Options } from '../ui/fields';
import { FilterChip, Segments, SelectFilter, useUrlState } from '../ui/filters';
import { SearchBox } from '../ui/search-box';
import { capitalize } from '../ui/text';

const asOptions = (values: readonly (string | undefined)[]): Options =>
  [...new Set(values)]
    .filter((value) => value !== undefined)
    .sort()
    .map((value) => [value, value]);

const asWords = (choices: readonly { value: string }[] = []): Options =>
  choices.map(({ value }) => [value, capitalize(value)]);

/** Also offers the teams that have never had a ticket. */
export function TeamFilter({ offersMine, offersNone }: { offersMine?: boolean; offersNone?: boolean }): ReactNode {
  const names = useGet('/api/v1/policy/teams').data?.items.map(({ name }) => name) ?? [];
  const mine = useMyTeamsOption();
  const none: Options = offersNone ? [[NOBODY, 'No team']] : [];
  return (
    <SelectFilter
      name="team"
      label="Team"
      options={[['', 'Any team'], ...(offersMine ? mine : []), ...none, ...asOptions(names)]}
    />
  );
}

function useMyTeamsOption(): Options {
  const [get] = useUrlState();
  const { me } = useSession();
  return me.teams || get('team') === MY_TEAMS ? [[MY_TEAMS, 'My teams']] : [];
}

export function TicketFilters(): ReactNode {
  const { data: choices } = useGet('/api/v1/tickets/filters');
  const mine = useMyTeamsOption();
  const getOptions = (name: 'team' | 'assignee' | 'source'): Options =>
    asOptions(choices?.[name].map(({ value }) => value) ?? []);
  return (
    <div className="toolbar">
      <Segments
        name="status"
        label="Status"
        options={[
          ['open', 'Open'],
          ['red', 'Red'],
          ['done', 'Resolved'],
          ['all', 'All'],
        ]}
      />
      <SearchBox />
      <SelectFilter
        name="sort"
        label="Order"
        options={[
          ['', 'Latest failure first'],
          ['priority', 'Highest priority first'],
          ['timeRed', 'Longest red first'],
          ['failures', 'Most failures first'],
        ]}
      />
      <div className="filters wide">
        <FilterChip name="repo" label="Repository" />
        <FilterChip name="owner" label="Owner" />
        <SelectFilter
          name="team"
          label="Team"
          options={[['', 'Any team'], ...mine, [NOBODY, 'No team'], ...getOptions('team')]}
        />
        <SelectFilter
          name="assignee"
          label="Assignee"
          options={[['', 'Anyone'], [ME, 'Me'], [NOBODY, 'Nobody'], ...getOptions('assignee')]}
        />
        <SelectFilter name="source" label="CI system" options={[['', 'Any CI'], ...getOptions('source')]} />
        <SelectFilter
          name="priority"
          label="Priority"
          options={[['', 'Any priority'], ...asWords(choices?.priority)]}
        />
        <SelectFilter
          name="cause"
          label="Cause"
          unlisted="A cause that is over"
          options={[
            ['', 'Any cause'],
            [NOBODY, 'No cause'],
            ...(choices?.cause ?? []).map(({ value, title }) => [value, title] as const),
          ]}
        />
        <SelectFilter
          name="category"
          label="Category"
          options={[['', 'Any category'], ...asWords(choices?.category)]}
        />
        <SelectFilter
          name="flaky"
          label="Flaky"
          options={[
            ['', 'Flaky too'],
            ['false', 'Not flaky'],
            ['true', 'Only flaky'],
          ]}
        />
        <SelectFilter
          name="snoozed"
          label="Snoozed"
          options={[
            ['', 'Snoozed too'],
            ['false', 'Not snoozed'],
            ['true', 'Only snoozed'],
          ]}
        />
      </div>
    </div>
  );
}
