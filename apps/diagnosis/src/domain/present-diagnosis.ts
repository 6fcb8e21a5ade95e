import {
  DIAGNOSIS_LIMITS,
  getDiagnosisText,
  truncate,
  type Diagnosis,
  type DiagnosisSummary,
  type DiagnosisUpdated,
  type Explanation,
  type JobDiagnosis,
  type SearchableDiagnosis,
} from '@crowsnest/contracts';
import type { JobEvidence, StoredDiagnosis } from '@crowsnest/entities';
import { findStepSignature, toSafeLine } from '@crowsnest/extractor';
import { uniq } from 'es-toolkit';

export const NO_EXPLANATION: Explanation = {
  headline: null,
  excerpt: [],
  keyLine: null,
  step: null,
  failedTests: [],
  category: 'unknown',
  categoryLine: null,
  signature: null,
  warnings: [],
};

/** A fault in the code comes first, because it will still be there after a re-run. */
const CATEGORY_RANKS = { code: 0, infrastructure: 1, unknown: 2 };
const MAX_PREVIEW_LINE_CHARACTERS = 160;

export function presentDiagnosis(id: string, stored: StoredDiagnosis): Diagnosis {
  const { repo, source, workflowName = null, runId, runAttempt, createdAt, updatedAt } = stored;
  const jobs = rankJobs(stored.jobs).map(presentJob);
  const main = jobs[0] ?? presentJob({ name: null });
  return {
    id,
    status: main.headline === null ? 'unavailable' : 'done',
    repo,
    source,
    workflowName,
    runId,
    runAttempt,
    createdAt,
    updatedAt,
    ...main,
    failedTests: uniq(jobs.flatMap(({ failedTests }) => failedTests)).slice(0, DIAGNOSIS_LIMITS.failedTests),
    note: main.note ?? stored.note ?? null,
    jobs,
  };
}

/** The job that best explains the failure comes first. Among equals, one with a log comes first. */
export function rankJobs(jobs: readonly JobEvidence[]): JobEvidence[] {
  const getRank = (job: JobEvidence): number => {
    const { headline, category } = chooseExplanation(job);
    return headline === null ? Infinity : 2 * CATEGORY_RANKS[category] + (job.log ? 0 : 1);
  };
  return jobs.toSorted((a, b) => getRank(a) - getRank(b) || 0);
}

export function summarizeDiagnosis(diagnosis: Diagnosis): DiagnosisSummary {
  const { id, headline, category, signature, note, job } = diagnosis;
  const lines = getPreview(diagnosis).map((line) => truncate(line, MAX_PREVIEW_LINE_CHARACTERS));
  return { id, headline, category, signature, note, job, lines };
}

export function summarizeJobs({ jobs }: Diagnosis): DiagnosisUpdated['data']['jobs'] {
  return jobs.map(({ job, headline, category, signature }) => ({ job, headline, category, signature }));
}

export function toSearchableDiagnosis(diagnosis: Diagnosis): SearchableDiagnosis {
  const { id, repo, headline, createdAt, updatedAt } = diagnosis;
  return { id, repo, headline, createdAt, updatedAt, text: getDiagnosisText(diagnosis) };
}

function presentJob(job: JobEvidence): JobDiagnosis {
  const { name, url = null, log = NO_EXPLANATION, report = NO_EXPLANATION, testFailures = [], note = null } = job;
  const chosen = chooseExplanation(job);
  return {
    job: name,
    jobUrl: url,
    ...chosen,
    excerpt: log.excerpt,
    step: log.step ?? job.failedStep ?? null,
    // A log and a report spell the same test differently, and the report is the more reliable.
    failedTests: report.failedTests.length > 0 ? report.failedTests : log.failedTests,
    testFailures,
    warnings: [...log.warnings, ...report.warnings],
    note,
  };
}

/** The host knows best if its own runner failed. Otherwise the log does, unless it is unclear. */
function chooseExplanation({ log, report, host, failedStep }: JobEvidence): Explanation {
  if (host?.category === 'infrastructure' && log?.category !== 'infrastructure') return host;
  const clear = [log, report, host].find(
    (found) => found?.headline && (found.category !== 'unknown' || found.signature),
  );
  if (clear) return clear;

  // The log of a composite action names only the action's own steps.
  const signature = findStepSignature(failedStep, log !== undefined) ?? null;
  const unclear = host ?? log ?? report;
  if (!signature) return unclear ?? NO_EXPLANATION;
  const headline =
    unclear?.headline ?? toSafeLine(`The step "${failedStep}" failed`, DIAGNOSIS_LIMITS.headlineCharacters);
  return { ...(unclear ?? NO_EXPLANATION), headline, signature };
}

function getPreview({ excerpt, keyLine, headline, failedTests }: Diagnosis): string[] {
  const { previewLines } = DIAGNOSIS_LIMITS;
  const keyIndex = excerpt.findIndex(({ line }) => line === keyLine);
  if (keyIndex < 0) return failedTests.length > 1 ? failedTests.slice(0, previewLines) : [];
  // The key line is followed by its details, unless it ends the log.
  const start = Math.max(0, Math.min(keyIndex, excerpt.length - previewLines));
  const lines = excerpt.slice(start, start + previewLines).map(({ text }) => text.replaceAll('\t', '  '));
  return lines[0]?.trim() === headline ? lines.slice(1) : lines;
}
