import { isRepoAllowed, type LogPolicy, type Policy } from '@crowsnest/contracts';

export type LogSettings = Pick<Policy, 'readLogs' | 'testArtifacts' | 'allowReruns'>;

export const READING_IS_OFF = 'The policy turns the reading of logs and test reports off for this repository.';

/** Each field comes from the most specific rule that sets it. */
export function getLogSettings(rules: LogPolicy['rules'], repo: string): LogSettings {
  const matching = rules.filter((rule) => isRepoAllowed([rule.repo], repo));
  return {
    readLogs: matching.find(({ readLogs }) => readLogs !== undefined)?.readLogs ?? true,
    testArtifacts: matching.find(({ testArtifacts }) => testArtifacts !== undefined)?.testArtifacts ?? [],
    allowReruns: matching.find(({ allowReruns }) => allowReruns !== undefined)?.allowReruns ?? false,
  };
}
