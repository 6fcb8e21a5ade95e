import { shortCommit, type TrackedTest } from '@crowsnest/contracts';
import type { ReactNode } from 'react';
import { dateTime } from '../ui/text';

const LABELS = { passed: 'passed', failed: 'failed', flaky: 'passed on a retry' };
const MARKS = { passed: '✓', failed: '✕', flaky: '↻' };

/** A test's last results, the oldest on the left. */
export function TestResults({ results }: Pick<TrackedTest, 'results'>): ReactNode {
  const oldestFirst = results.toReversed();
  return (
    <span
      className="test-results"
      role="img"
      aria-label={`Last results: ${oldestFirst.map(({ status }) => LABELS[status]).join(', ')}`}
    >
      {oldestFirst.map(({ status, at, commit }, index) => (
        <span
          key={index}
          className={status}
          title={`${dateTime(at)}${commit ? `, ${shortCommit(commit)}` : ''}: ${LABELS[status]}`}
        >
          {MARKS[status]}
        </span>
      ))}
    </span>
  );
}
