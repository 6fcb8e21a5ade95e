import { NEXT_LINE, type LinePattern } from '../line-pattern';

export const OTHER_LANGUAGES: readonly LinePattern[] = [
  // TAP, and Perl's harness
  { kind: 'noise', pattern: /^(?:not )?ok\b.* # (?:TODO|SKIP|skip)/ },
  { kind: 'test', pattern: /^not ok \d+(?: -)? (?!.*# (?:TODO|SKIP|skip))(?<test>[^#]*[^#\s])/ },
  { kind: 'exception', pattern: /^(?:# +(?:Failed test|Looks like )|Can't locate \S+ in @INC|BEGIN failed)/ },
  { kind: 'summary', pattern: /^(?:Dubious, test returned|Result: FAIL|Failed \d+\/\d+ )/ },

  // PHP
  { kind: 'test', pattern: /^\d+\) (?<test>[\w\\]+::\w+)/, detail: NEXT_LINE },
  { kind: 'error', pattern: /^(?:PHP )?(?:Fatal|Parse) error: / },
  { kind: 'error', pattern: /^Your requirements could not be resolved/, detail: /^- (.+)/ },
  { kind: 'summary', pattern: /^There (?:was|were) \d+ (?:failure|error)s?:/, followsDetails: false },

  // Elixir and Erlang
  { kind: 'test', pattern: /^\d+\) (?:doc)?test (?<test>.+) \((?<suite>[\w.]+)\)$/ },
  { kind: 'error', pattern: /^\*\* \([\w.]+\) / },
  { kind: 'error', pattern: /^\S+\.[ehxy]rl:\d+(?::\d+)?: (?!Warning)/ },

  // Xcode
  { kind: 'error', pattern: /^\S*❌ +(?<headline>\S+:\d+:\d+: .+)/ },
  { kind: 'test', pattern: /^Test [Cc]ase '(?<test>.+)' failed/, followsDetails: true },
  { kind: 'summary', pattern: /^\*\* (?:BUILD|TEST|ARCHIVE) FAILED \*\*/ },

  // R and TeX
  { kind: 'error', pattern: /^Running (?:the tests|examples) in .* failed/ },
  { kind: 'test', pattern: /^(?:──|--) (?:\d+\. )?(?:Failure|Error):? (?<test>.+?) [─-]+$/, detail: NEXT_LINE },
  { kind: 'exception', pattern: /^(?:Error in \S.* :|! (?:LaTeX Error|Package \w+ Error|Undefined control))/ },
];
