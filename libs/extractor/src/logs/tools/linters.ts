import type { LinePattern } from '../line-pattern';

const FILE_NAME = /^\S+\.\w+$/;

export const LINTERS: readonly LinePattern[] = [
  // ESLint, Stylelint and yamllint
  { kind: 'error', pattern: /^\d+:\d+ +(?:error|✖) +\S/, heading: FILE_NAME },
  { kind: 'noise', pattern: /^\d+:\d+ +(?:warning|⚠) +\S/ },
  { kind: 'summary', pattern: /^(?:✖ \d+ problems?|Found \d+ errors?\b|\d+ files? inspected, [1-9])/ },

  // Flake8, Ruff, Pylint, RuboCop and markdownlint
  { kind: 'error', pattern: /^\S+:\d+(?::\d+)?:? (?:[A-Z]{1,4}\d{3,4}[:/ ]|[CWEF]: )/ },
  { kind: 'error', pattern: /^[A-Z]{1,4}\d{3,4} (?:\[\*\] )?[A-Z`]/, location: /^--> (.+)/ },

  // ShellCheck, Checkstyle, pre-commit, Biome and Terraform
  { kind: 'error', pattern: /^\^-*\^? (?<headline>SC\d+.*)/, followsDetails: true },
  { kind: 'error', pattern: /^(?:\[ant:checkstyle\] )?\[ERROR\] (?<headline>\S+:\d+(?::\d+)?: .*)/ },
  { kind: 'exception', needsFailureWord: true, pattern: /^\w.*?\.{5,}Failed$/ },
  { kind: 'error', pattern: /^(?<headline>\S+ (?:lint\/\S+|format)) +(?:FIXABLE +)?━{3}/ },
  { kind: 'error', pattern: /^│ (?<headline>Error: .+)/ },

  // Formatters
  { kind: 'error', pattern: /^\[warn\] Code style issues found/, followsDetails: true },
  { kind: 'error', pattern: /^(?:[Ww]ould reformat:? \S|ERROR: \S+ Imports are incorrectly sorted)/ },
  { kind: 'exception', pattern: /^diff --git a\// },
];
