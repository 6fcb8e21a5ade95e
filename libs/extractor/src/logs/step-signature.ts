import { ACTION, toSignature } from './signature';

const ACTION_STEP = new RegExp(String.raw`^(?:(?:Pre|Post) )?(?:Run|Build) ${ACTION}$`);
/** These actions build, test or check the repository's own code, so unrelated repositories fail in them every day. */
const RUNS_OWN_CODE =
  /lint|test|build|compil|check(?!out)|valid|verif|scan|audit|analy[sz]|review|format|fmt|spell|coverage|benchmark|script|retry|command|shell|exec|\brun|emulator|deploy|publish|release|pre-commit|cargo|clippy|gradle|maven|cmake|make|cypress|playwright|chromatic|lighthouse|sonar|snyk|trivy|vuln|leaks|hog|semgrep|ruff|black|prettier|flake8|mypy|pyright|rubocop|tfsec|lychee|link|latex|jekyll|-vm\b|\bcross|xvfb|pulumi|terraform/i;
/** If one of these fails, and its log names no outage, the repository has nearly always given it a wrong input. */
const WIDELY_USED = /^(?:actions|github|docker|aws-actions|azure|google-github-actions|hashicorp)\//i;

/** Returns the signature of a failed step that GitHub has named after its action, such as `Run acme/setup@v3`. */
export function findStepSignature(step: string | null | undefined, hasLog = false): string | undefined {
  const action = ACTION_STEP.exec(step ?? '')?.[1];
  if (action === undefined || action.startsWith('.') || (hasLog && WIDELY_USED.test(action))) return undefined;
  const name = action.slice(action.indexOf('/') + 1, action.indexOf('@'));
  const installsTool = /(?:^|[/-])(?:setup|install)(?:[/-]|$)/i.test(name);
  // An action that is called only `action` or `github-action` goes by its owner's name.
  const effectiveName = /^(?:github-)?actions?$/i.test(name) ? action : name;
  return installsTool || !RUNS_OWN_CODE.test(effectiveName) ? toSignature('action', action) : undefined;
}
