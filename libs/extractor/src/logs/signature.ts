/** Finds the subject of an error. An error without one, such as an exit code or a failed test, has no signature. */
import type { SignatureKind } from '@crowsnest/contracts';

const HOST = String.raw`((?:[\w-]+\.)+[a-z][\w-]*|\d+(?:\.\d+){3})`;
/** A URL that was requested, and not one that the message offers for further reading. */
const REQUESTED_HOST = String.raw`(?:\b(?:access|fetch|download(?:ing)?|archive|get|head|post|put|request to|connect to|url|uri|from|source)[ :(]+|^)['"\x60]?https?://(?:[^\s/@]+@)?${HOST}`;
const IMAGE = String.raw`([\w.-]+(?::\d+)?(?:/[\w.-]+)*(?::[\w.-]+)?(?:@sha256:\w+)?)`;
const ACTION = String.raw`([\w.-]+/[\w./-]+@[\w./-]*\w)`;
const UNREACHABLE =
  /resolv|lookup|no such host|connect|time(?:d )?out|unreachable|no route|hang up|ENOTFOUND|EAI_AGAIN|UnknownHost|not known|\b50[234]\b|bad gateway|unavailable|max retries/i;

interface SubjectPattern {
  readonly kind: SignatureKind;
  /** The first group is the subject, and the second its version if that stands apart. */
  readonly pattern: RegExp;
}

const of = (kind: SignatureKind, sources: readonly string[]): SubjectPattern[] =>
  sources.map((source) => ({ kind, pattern: new RegExp(source, 'i') }));

/** In order of preference. An image that cannot be pulled because its registry is down has the registry's signature. */
const SUBJECTS: readonly SubjectPattern[] = [
  ...of('host', [
    String.raw`(?:ENOTFOUND|EAI_AGAIN|resolve (?:host(?:name)?|proxy)(?: address)?:?|(?:failure resolving|Failed to resolve|Could not resolve|lookup|Unknown host|UnknownHostException:)(?= ['"]|(?<=p|t|:) )) ['"‘]?${HOST}(?![\w-]*:[a-z])`,
    String.raw`(?:connect(?:ion)? to (?:host |server at )?|ConnectionPool\(host=)['"]?${HOST}`,
    REQUESTED_HOST,
    String.raw`from/to \S+ \(https?://${HOST}`,
    String.raw`(?:ECONNREFUSED|ECONNRESET|ETIMEDOUT|EHOSTUNREACH|ENETUNREACH|dial tcp) ${HOST}`,
    String.raw`${HOST}: (?:Name or service not known|Temporary failure in name resolution)`,
  ]),
  ...of('workflow', [
    String.raw`(?:error parsing called workflow|invalid workflow|workflow was not found).*?([\w.-]+/[\w.-]+/\.github/workflows/[\w.-]+@[\w./-]*\w)`,
  ]),
  ...of('action', [
    String.raw`Unable to resolve action .?${ACTION}`,
    String.raw`Can't find 'action\.yml'.*(?:for action '|_actions/)([\w.-]+/[\w.-]+)[@/]([\w.-]+)`,
    String.raw`(?:deprecated version of|Failed to load) .?${ACTION}`,
    String.raw`${ACTION} is not allowed`,
  ]),
  ...of('image', [
    String.raw`manifest for ${IMAGE} not found`,
    String.raw`pull access denied for ${IMAGE}`,
    String.raw`(?:failed to pull(?: and unpack)? image|pulling image|failed to resolve reference) "${IMAGE}"`,
    String.raw`failed to resolve source metadata for ${IMAGE}`,
    String.raw`No such image: ${IMAGE}`,
  ]),
  ...of('package', [
    String.raw`No matching version found for (@?[\w./-]+@[^\s]*[\w*])`,
    String.raw`404 +'(@?[\w./-]+@[^\s']+)' is not in`,
    String.raw`Couldn't find any versions for "([^"]+)" that matches "([^"]+)"`,
    String.raw`(?:No matching distribution found for|satisfies the requirement) ([\w.-]+)(?:\[[^\]]*\])?(?:==|(?=[<>~]))([\w.,<>=~*]+)`,
    String.raw`Could not (?:find|resolve) (?:artifact )?([\w.-]+:[\w.-]+):(?:(?:jar|pom|aar):)?(\d[\w.-]*\w)`,
    String.raw`failed to select a version for the requirement .([\w-]+) = "([^"]+)"`,
    String.raw`([\w.-]+\.[\w./-]+@v[\w.+-]+): (?:invalid version|unknown revision|reading .*: 4\d\d)`,
    String.raw`Could not find ([\w-]+?)-(\d[\w.]*) in any of the sources`,
    String.raw`Unable to find package ([\w.]+) with version \(([^)]+)\)`,
    String.raw`Version '(?=[^']+' for '([^']+)' was not found)([^']+)`,
  ]),
  ...of('runner', [
    String.raw`No runner matching the specified labels was found: ([\w.-]+(?:, ?[\w.-]+)*)`,
    String.raw`runner that matches the (?:requested|required) labels?: '?([\w.-]+(?:, ?[\w.-]+)*)`,
  ]),
];

/** The machine itself and its private networks are different ones for each job. */
const LOCAL_HOST =
  /^(?:127\.|0\.0\.0\.0|172\.(?:1[6-9]|2\d|3[01])\.|192\.168\.)|(?:^|\.)localhost$|\.(?:docker\.internal|localdomain)$/;

export function findSignature(text: string): string | undefined {
  for (const { kind, pattern } of SUBJECTS) {
    if (
      kind === 'host' &&
      !UNREACHABLE.test(
        text.replace(/(?:failed|unable) to resolve (?:source|reference|action)|resolve dependencies/gi, ''),
      )
    )
      continue;
    const [, name, version] = pattern.exec(text) ?? [];
    if (name === undefined) continue;
    if (kind === 'host' && LOCAL_HOST.test(name)) return undefined;
    return toSignature(kind, version === undefined ? name : `${name}@${version}`);
  }
  return undefined;
}

export function toSignature(kind: SignatureKind, subject: string): string {
  return `${kind}:${kind === 'image' ? normalizeImage(subject) : subject.toLowerCase()}`;
}

/** Tools differ in whether they spell out Docker Hub and the default tag. */
function normalizeImage(image: string): string {
  return image.toLowerCase().replace(/^(?:(?:index\.|registry-1\.)?docker\.io\/)?(?:library\/)?|:latest$/g, '');
}

const ACTION_STEP = new RegExp(String.raw`^(?:(?:Pre|Post) )?(?:Run|Build) ${ACTION}$`);
/** These actions build, test or check the repository's own code, so unrelated repositories fail in them every day. */
const RUNS_OWN_CODE =
  /lint|test|build|compil|check(?!out)|valid|verif|scan|audit|analy[sz]|review|format|fmt|spell|coverage|benchmark|script|retry|command|shell|exec|\brun|emulator|deploy|publish|release|pre-commit|cargo|clippy|gradle|maven|cmake|make|cypress|playwright|chromatic|lighthouse|sonar|snyk|trivy|vuln|leaks|hog|semgrep|ruff|black|prettier|flake8|mypy|pyright|rubocop|tfsec|lychee|link|latex|jekyll|-vm\b|\bcross|xvfb/i;

/** Returns the signature of a failed step that GitHub has named after its action, such as `Run acme/setup@v3`. */
export function findStepSignature(step: string | null | undefined): string | undefined {
  const action = ACTION_STEP.exec(step ?? '')?.[1];
  if (action === undefined || action.startsWith('.')) return undefined;
  const name = action.slice(action.indexOf('/') + 1, action.indexOf('@'));
  const installsTool = /(?:^|[/-])(?:setup|install)(?:[/-]|$)/i.test(name);
  // An action that is called only `action` or `github-action` goes by its owner's name.
  const telling = /^(?:github-)?actions?$/i.test(name) ? action : name;
  return installsTool || !RUNS_OWN_CODE.test(telling) ? toSignature('action', action) : undefined;
}
