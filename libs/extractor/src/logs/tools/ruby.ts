import { NEXT_LINE, type LinePattern } from '../line-pattern';

export const RUBY: readonly LinePattern[] = [
  // RSpec and Minitest
  { kind: 'test', pattern: /^rspec '?\S+[:[][\d:]+\]?'? # (?<test>.+)/ },
  { kind: 'error', pattern: /^Failure\/Error:/, detail: NEXT_LINE },
  { kind: 'error', pattern: /^An error occurred (?:while loading|in an? `)/, detail: /^[\w:]+Error:.*/ },
  { kind: 'test', pattern: /^(?<test>[A-Z][\w:]*#test_.*?)(?: \[\S+:\d+\])?:$/, detail: NEXT_LINE },
  {
    kind: 'summary',
    pattern: /^\d+ (?:examples?|runs|tests), (?:\d+ assertions, )?(?:[1-9]\d* failures?|0 failures, [1-9]\d* errors?)/,
  },

  // The interpreter, Rake and Bundler
  { kind: 'error', pattern: /^\S+:\d+:in [`'].*: .*\([\w:]+(?:Error|Exception|NotFound)\)$/ },
  { kind: 'error', pattern: /^\S+\.rb:\d+: syntax error/ },
  { kind: 'error', pattern: /^(?:rake|rails) aborted!$/, detail: NEXT_LINE },
  {
    kind: 'error',
    pattern:
      /^(?:Could not find (?:gem '|\S+ in (?:any of the sources|locally))|Bundler could not find compatible|Your Ruby version is|An error occurred while installing|Gem::\w+(?:::\w+)*: )/,
  },
  { kind: 'noise', pattern: /^(?:Fetching|Installing|Using) [\w-]+ \d[\d.]*/ },
];
