import { NEXT_LINE, type LinePattern } from '../line-pattern';

export const DOTNET: readonly LinePattern[] = [
  // MSBuild, which also runs Microsoft's C++ compiler
  { kind: 'error', pattern: /(?<headline>^.*: (?:fatal )?error [A-Z]+\d+ ?: .*?)(?: \[[^\]]+proj[^\]]*\])?$/ },
  { kind: 'summary', pattern: /^(?:Build FAILED\.|Failed! +- Failed: |Test Run Failed\.|[1-9]\d* Error\(s\))/ },

  // VSTest, xUnit and Pester
  {
    kind: 'test',
    pattern: /^(?:Failed|failed|X) (?<test>\S.*?) [[(](?:< )?\d[\d ms]*[\])]$/,
    detail: /^(?!Error Message:).*\w.*/,
  },
  { kind: 'test', needsFailureWord: true, pattern: /^(?:\[xUnit\.net [\d:.]+\] +)?(?<test>\w+\.\S.*) \[FAIL\]$/ },
  { kind: 'test', pattern: /^\[-\] (?<test>.+) [\d.]+m?s(?: \(.*\))?$/, detail: NEXT_LINE },
  { kind: 'exception', pattern: /^Unhandled [Ee]xception[.:] / },
  { kind: 'noise', pattern: /^(?:\[\+\] |Passed \S.* \[)/ },
];
