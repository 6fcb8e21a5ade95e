import { Search } from 'lucide-react';
import { useEffect, useRef, type ReactNode } from 'react';
import { useAll, useGet } from '../api/queries';
import { Segments, SelectFilter, useUrlState } from '../ui/filters';
import type { Options } from '../ui/form';
import { useKeys } from '../ui/keys';
import { capitalize } from '../ui/text';

const TYPING_PAUSE_MS = 200;

const asOptions = (values: readonly (string | undefined)[]): Options =>
  [...new Set(values)]
    .filter((value) => value !== undefined)
    .sort()
    .map((value) => [value, value]);

const asWords = (choices: readonly { value: string }[] = []): Options =>
  choices.map(({ value }) => [value, capitalize(value)]);

/** Also offers the teams that have never had a ticket. */
export function TeamFilter(): ReactNode {
  const { data: rules = [] } = useAll('/api/v1/policy/rules');
  return (
    <SelectFilter
      name="team"
      label="Team"
      options={[['', 'Any team'], ...asOptions(rules.map(({ team }) => team ?? undefined))]}
    />
  );
}

export function TicketFilters(): ReactNode {
  const { data: choices } = useGet('/api/v1/tickets/filters');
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
        <SelectFilter name="team" label="Team" options={[['', 'Any team'], ...getOptions('team')]} />
        <SelectFilter
          name="assignee"
          label="Assignee"
          options={[['', 'Anyone'], ['@me', 'Me'], ['@none', 'Nobody'], ...getOptions('assignee')]}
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
          options={[
            ['', 'Any cause'],
            ['@none', 'No cause'],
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

function SearchBox(): ReactNode {
  const [get, set] = useUrlState();
  const search = get('search') ?? '';
  const box = useRef<HTMLInputElement>(null);
  const timer = useRef(0);
  useKeys({ '/': () => box.current?.focus() });
  useEffect(() => {
    if (box.current && box.current !== document.activeElement) box.current.value = search;
  }, [search]);
  useEffect(() => () => clearTimeout(timer.current), []);
  return (
    <div className="search">
      <Search />
      <input
        ref={box}
        type="search"
        aria-label="Search"
        placeholder="Search"
        maxLength={255}
        onChange={({ target }) => {
          clearTimeout(timer.current);
          timer.current = window.setTimeout(() => set({ search: target.value.trim() }), TYPING_PAUSE_MS);
        }}
        onKeyDown={({ key, currentTarget }) => (key === 'Escape' || key === 'Enter') && currentTarget.blur()}
      />
      <kbd>/</kbd>
    </div>
  );
}
