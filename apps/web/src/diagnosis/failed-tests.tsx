import { shortCommit, type JobDiagnosis, type TrackedTest } from '@crowsnest/contracts';
import { useState, type ReactNode } from 'react';
import { useList } from '../api/queries';
import { pluralize, Time } from '../ui/text';
import { TestResults } from './test-results';

const FOLDED_TESTS = 5;

export function FailedTests({ repo, job }: { repo: string; job: JobDiagnosis }): ReactNode {
  const { failedTests, testFailures } = job;
  const [isUnfolded, setUnfolded] = useState(false);
  // Only a test report gives a test a history.
  const { data: tracked = [] } = useList('/api/v1/tests', {
    query: { repo, limit: 100 },
    isEnabled: testFailures.length > 0,
  });
  const findHistory = (name: string): TrackedTest | undefined => {
    const namesakes = tracked.filter((test) => test.name === name);
    return namesakes.length > 1 ? namesakes.find((test) => test.job === job.job) : namesakes[0];
  };
  return (
    <div className="failed-tests">
      <h3>{pluralize(failedTests.length, 'failed test')}</h3>
      <ul>
        {failedTests.slice(0, isUnfolded ? undefined : FOLDED_TESTS).map((name) => (
          <FailedTest
            key={name}
            name={name}
            history={findHistory(name)}
            message={testFailures.find((failure) => failure.name === name)?.message}
          />
        ))}
      </ul>
      {failedTests.length > FOLDED_TESTS && (
        <button
          type="button"
          className="button small quiet"
          aria-expanded={isUnfolded}
          onClick={() => setUnfolded(!isUnfolded)}
        >
          {isUnfolded ? 'Show fewer tests' : `Show all ${failedTests.length} tests`}
        </button>
      )}
    </div>
  );
}

function FailedTest({
  name,
  history,
  message = history?.message,
}: {
  name: string;
  history?: TrackedTest;
  message?: string;
}): ReactNode {
  const title = (
    <>
      <span className="test-name">{name}</span> {history?.isFlaky && <span className="tag warn">Flaky</span>}
    </>
  );
  return (
    <li>
      {message ? (
        <details>
          <summary>{title}</summary>
          <pre className="message">{message}</pre>
        </details>
      ) : (
        title
      )}
      {history && (
        <p className="line muted">
          <TestResults results={history.results} />
          {history.failingSince && (
            <span>
              Began to fail <Time at={history.failingSince} />
              {history.firstFailedCommit && `, at ${shortCommit(history.firstFailedCommit)}`}
            </span>
          )}
        </p>
      )}
    </li>
  );
}
