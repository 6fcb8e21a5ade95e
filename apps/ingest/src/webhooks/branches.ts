import { matchesPattern } from '@crowsnest/contracts';

export function isWatchedBranch(
  branch: string,
  defaultBranch: string | undefined,
  patterns: readonly string[],
): boolean {
  return branch === defaultBranch || patterns.some((pattern) => matchesPattern(pattern, branch));
}
