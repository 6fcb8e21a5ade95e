/** Finds the subject of an error. An error without one, such as an exit code or a failed test, has no signature. */
import type { SignatureKind } from '@crowsnest/contracts';

const HOST = String.raw`((?:[\w-]+\.)+[a-z][\w-]*|\d+(?:\.\d+){3})`;
/** A URL that was requested, and not one that the message offers for further reading. */
const REQUESTED_HOST = String.raw`(?:\b(?:access|fetch|download(?:ing)?|archive|get|head|post|put|request to|connect to|url|uri|from|source|reading|occurred|error)[ :(]+|^)['"\x60]?https?://(?:[^\s/@]+@)?${HOST}`;
const IMAGE = String.raw`([\w.-]+(?::\d+)?(?:/[\w.-]+)*(?::[\w.-]+)?(?:@sha256:\w+)?)`;
export const ACTION = String.raw`([\w.-]+/[\w./-]+@[\w./-]*\w)`;
const UNREACHABLE =
  /resolv|lookup|no such host|connect|timed? ?out|ECONN|unreach|no route|hang up|ENOTFOUND|EAI_AGAIN|UnknownHost|not known|\b50[234]\b|bad gateway|unavailable|max retries|service index/i;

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
    String.raw`Unable to resolve action \W?${ACTION}`,
    String.raw`Unable to resolve action \W?([\w.-]+/[\w.-]*\w)\W?, repository not found`,
    String.raw`Can't find 'action\.yml'.*(?:for action '|_actions/)([\w.-]+/[\w.-]+)[@/]([\w.-]+)`,
    String.raw`(?:deprecated version of|Failed to load) \W?${ACTION}`,
    String.raw`${ACTION} is not allowed`,
  ]),
  ...of('image', [
    String.raw`manifest for ${IMAGE} not found`,
    String.raw`pull access denied for ${IMAGE}`,
    String.raw`(?:failed to pull(?: and unpack)? image|pulling image|failed to resolve reference) "${IMAGE}"`,
    String.raw`failed to resolve source metadata for ${IMAGE}`,
    String.raw`No such image: ${IMAGE}`,
    String.raw`failed to solve: .*?${IMAGE}: not found$`,
  ]),
  ...of('package', [
    String.raw`No matching version found for (@?[\w./-]+@[^\s]*[\w*])`,
    String.raw`404 +'(@?[\w./-]+@[^\s']+)' is not in`,
    String.raw`YN0082: \W*?(@?[\w./-]+)@npm:(\S+): No candidates found`,
    String.raw`Couldn't find any versions for "([^"]+)" that matches "([^"]+)"`,
    String.raw`(?:No matching distribution found for|satisfies the requirement) ([\w.-]+)(?:\[[^\]]*\])?(?:==|(?=[<>~]))([\w.,<>=~*]+)`,
    String.raw`Could not (?:find|resolve) (?:artifact )?([\w.-]+:[\w.-]+):(?:(?:jar|pom|aar):)?(\d[\w.-]*\w)`,
    String.raw`failed to select a version for the requirement .([\w-]+) = "([^"]+)"`,
    String.raw`([\w.-]+\.[\w./-]+@v[\w.+-]+): (?:invalid version|unknown revision|reading .*: (?:4\d\d|unknown revision))`,
    String.raw`Could not find ([\w-]+?)-(\d[\w.]*) in any of the sources`,
    String.raw`Unable to find package ([\w.]+) with version \(([^)]+)\)`,
    String.raw`Version '(?=[^']+' for '([^']+)' was not found)([^']+)`,
  ]),
  ...of('runner', [
    String.raw`with any of these tags assigned to them: ([\w.-]+(?:, ?[\w.-]+)*)`,
    String.raw`No runner matching the specified labels was found: ([\w.-]+(?:, ?[\w.-]+)*)`,
    String.raw`runner that matches the (?:requested|required) labels?: '?([\w.-]+(?:, ?[\w.-]+)*)`,
  ]),
];

/** The machine itself and its private networks are different ones for each job. */
const LOCAL_HOST =
  /^(?:127\.|0\.0\.0\.0|169\.254\.|172\.(?:1[6-9]|2\d|3[01])\.|192\.168\.)|(?:^|\.)localhost$|\.(?:docker\.internal|localdomain)$/;

/** A name without a namespace that cannot be found is usually that of an image which the job should have built. */
const MISSING_LOCAL_IMAGE = /access denied|does not exist|insufficient_scope|No such image/;
const RATE_LIMITED = /toomanyrequests|429 Too Many Requests/;

/** These errors leave their subject to an earlier line of the same step. */
const SPLIT_ERRORS: readonly (SubjectPattern & { readonly error: RegExp })[] = [
  { kind: 'image', error: /manifest unknown/, pattern: new RegExp(`^Unable to find image '${IMAGE}' locally`) },
  {
    kind: 'host',
    error: /^WARNING: Retrying \(Retry\(.*': \/(?!packages\/)/,
    pattern: new RegExp(String.raw`^Looking in indexes: https?://(?:[^\s/@]+@)?${HOST}[^\s,]*$`),
  },
];

export function findSignature(text: string): string | undefined {
  if (RATE_LIMITED.test(text) && /docker\.(?:io|com)/.test(text)) return toSignature('host', 'registry-1.docker.io');
  // A path or a package's name can have any word in it.
  const wording = text.replace(
    /https?:\/\/\S+|(?:failed|unable) to resolve (?:source|reference|action)|resolve dependencies/gi,
    '',
  );
  for (const { kind, pattern } of SUBJECTS) {
    if (kind === 'host' && !UNREACHABLE.test(wording)) continue;
    const [, name, version] = pattern.exec(text) ?? [];
    if (name === undefined) continue;
    const isOwnImage = MISSING_LOCAL_IMAGE.test(text) && !normalizeImage(name).includes('/');
    if ((kind === 'host' && LOCAL_HOST.test(name)) || (kind === 'image' && (isOwnImage || RATE_LIMITED.test(text))))
      return undefined;
    return toSignature(kind, version === undefined ? name : `${name}@${version}`);
  }
  return undefined;
}

export function findSplitSignature(text: string, earlierLines: readonly string[]): string | undefined {
  const split = SPLIT_ERRORS.find(({ error }) => error.test(text));
  const name = split && earlierLines.flatMap((line) => split.pattern.exec(line)?.[1] ?? []).at(-1);
  return name && !LOCAL_HOST.test(name) ? toSignature(split.kind, name) : undefined;
}

export function toSignature(kind: SignatureKind, subject: string): string {
  return `${kind}:${kind === 'image' ? normalizeImage(subject) : subject.toLowerCase()}`;
}

/** Tools differ in whether they spell out Docker Hub and the default tag. */
function normalizeImage(image: string): string {
  return image.toLowerCase().replace(/^(?:(?:index\.|registry-1\.)?docker\.io\/)?(?:library\/)?|:latest$/g, '');
}
