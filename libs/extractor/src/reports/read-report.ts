import { decodeText, DIAGNOSIS_LIMITS, LIMITS, MEGABYTE } from '@crowsnest/contracts';
import { errorMessage } from '@crowsnest/utils';
import { toSafeLine } from '../safe-text';
import { detectReportFormat } from './detect-format';
import { readNunit, readTrx, readXunit } from './dotnet';
import { readGoTest } from './go-test';
import { readGitlabSuites, readJsonReport } from './json';
import { readJunit } from './junit';
import { readTap } from './tap';
import { ReportError, summarize, type ParsedReport, type TestReport } from './test-report';
import { parseXml } from './xml';
import { unzipReports } from './zip';

export interface JobReport {
  readonly job: string;
  readonly report: TestReport;
}

const FORMATS = 'JUnit XML, TRX, NUnit or xUnit.net XML, TAP, CTRF, or the JSON of RSpec or `go test`';

export function reportTooLarge(): ReportError {
  return new ReportError(`A test report may be at most ${DIAGNOSIS_LIMITS.reportBytes / MEGABYTE} MB.`, true);
}

/** Reads a test report, or a zip of them. Throws a `ReportError` if there is nothing that it can read. */
export async function readReport(bytes: Buffer): Promise<TestReport> {
  if (bytes.length > DIAGNOSIS_LIMITS.reportBytes) throw reportTooLarge();
  return summarize(detectReportFormat(bytes) === 'zip' ? await readArchive(bytes) : [readFile(bytes)], bytes);
}

/** Reads what GitLab's API answers for a pipeline's `test_report`. */
export function readGitlabReport(bytes: Buffer): JobReport[] {
  const suites = readGitlabSuites(parseJson(bytes.toString()));
  if (!suites) throw new ReportError("GitLab's answer has no list of test suites.");
  return suites.map((suite) => ({
    job: toSafeLine(suite.name, LIMITS.jobNameCharacters),
    report: summarize([{ cases: suite.test_cases, warnings: [] }], JSON.stringify(suite)),
  }));
}

async function readArchive(archive: Buffer): Promise<ParsedReport[]> {
  const reports: ParsedReport[] = [];
  for await (const { name, bytes } of unzipReports(archive)) {
    if (!detectReportFormat(bytes)) continue;
    const report = readFileOfArchive(bytes);
    reports.push({ ...report, warnings: report.warnings.map((warning) => `${name}: ${warning}`) });
  }
  if (reports.length === 0) throw new ReportError(`The archive has no test report. Crowsnest reads ${FORMATS}.`);
  return reports;
}

/** One bad file does not spoil the others. */
function readFileOfArchive(bytes: Buffer): ParsedReport {
  try {
    if (bytes.length > DIAGNOSIS_LIMITS.reportBytes) throw reportTooLarge();
    return readFile(bytes);
  } catch (error) {
    if (!(error instanceof ReportError)) throw error;
    return { cases: [], warnings: [error.message] };
  }
}

function readFile(bytes: Buffer): ParsedReport {
  const text = decodeText(bytes);
  switch (detectReportFormat(bytes)) {
    case 'xml':
      return readXml(text);
    case 'json':
      return readJson(text);
    case 'go-test':
      return readGoTest(text);
    case 'tap':
      return readTap(text);
    default:
      throw new ReportError(
        text.trim() ? `This is not a test report. Crowsnest reads ${FORMATS}.` : 'The test report is empty.',
      );
  }
}

function readXml(text: string): ParsedReport {
  const { root, warnings } = parseXml(text);
  if (!root) throw new ReportError('The file is cut off before its first test.');
  if (root.name === 'TestRun') return { cases: readTrx(root), warnings };
  if (root.name.startsWith('test-')) return { cases: readNunit(root), warnings };
  if (root.name.startsWith('assembl')) return { cases: readXunit(root), warnings };
  const { cases, unlisted } = readJunit(root);
  // The totals of a suite that is cut off say nothing about what was read.
  return { cases, unlisted: warnings.length > 0 ? undefined : unlisted, warnings };
}

function readJson(text: string): ParsedReport {
  const cases = readJsonReport(parseJson(text));
  if (!cases) throw new ReportError('The JSON has no list of tests, each with a name and a status, as CTRF has.');
  return { cases, warnings: [] };
}

function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch (error) {
    // The parser's message quotes the file, which has not been masked.
    const position = /position \d+/.exec(errorMessage(error))?.[0];
    throw new ReportError(`The report is not valid JSON${position ? `, at ${position}` : ''}. It may be cut off.`);
  }
}
