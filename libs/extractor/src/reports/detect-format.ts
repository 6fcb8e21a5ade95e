import { decodeText } from '@crowsnest/contracts';

export type ReportFormat = 'zip' | 'xml' | 'json' | 'go-test' | 'tap';

/** This much of a file is enough to tell its format. */
export const BYTES_TO_DETECT_FORMAT = 16_384;

const FORMAT_PATTERNS: readonly (readonly [ReportFormat, RegExp])[] = [
  ['xml', /^<(?:[?!][^]*?<)??(?:\w+:)?(?:testsuites?|TestRun|test-run|test-results|assembl(?:y|ies))[\s>/]/],
  ['go-test', /^\{(?:"Time":"[^"]+",|"ImportPath":"[^"]+",)?"Action":"/],
  ['json', /^\{(?!.*\}\r?\n\{)[^]*"(?:reportFormat|tests|examples)"\s*:/],
  ['tap', /^(?:#.*\r?\n\s*)*(?:TAP version \d+|1\.\.\d+\s|(?:not )?ok \d+\b)/],
];

/** Returns undefined for anything that is not a test report, such as a log. */
export function detectReportFormat(bytes: Buffer): ReportFormat | undefined {
  if (/^504b0(?:304|506)/.test(bytes.toString('hex', 0, 4))) return 'zip';
  const start = decodeText(bytes.subarray(0, BYTES_TO_DETECT_FORMAT)).replace(/^ï»¿/, '').trimStart();
  return FORMAT_PATTERNS.find(([, pattern]) => pattern.test(start))?.[0];
}
