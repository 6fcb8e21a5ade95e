/** Decides whether the code or the infrastructure is at fault. */
import type { Category } from '@crowsnest/contracts';
import { getTestName } from './failed-tests';
import type { ScoredLine } from './score-lines';
import { findSignature } from './signature';

/** A step that printed more than this after a network error has recovered from it. */
const MAX_LINES_AFTER_FAULT = 40;

export interface Categorized {
  readonly category: Category;
  /** The index of the line that decides it. */
  readonly index?: number;
}

export function categorize(lines: readonly ScoredLine[], keyIndex: number): Categorized {
  const key = lines[keyIndex];
  if (!key) return { category: 'unknown' };
  if (key.rule) return { category: key.rule.category, index: keyIndex };

  const lastCodeFault = lines.findLastIndex(blamesCode);
  const infrastructureFault = findInfrastructureFault(lines, lastCodeFault);
  if (infrastructureFault >= 0) return { category: 'infrastructure', index: infrastructureFault };

  // Whatever failed in a step of the runner's own, the job's commands never started.
  if (key.step.phase === 'setup') return { category: 'infrastructure', index: keyIndex };
  if (blamesCode(key) || isProgramError(key)) return { category: 'code', index: keyIndex };
  return lastCodeFault >= 0 ? { category: 'code', index: lastCodeFault } : { category: 'unknown' };
}

export function blamesCode(line: ScoredLine): boolean {
  return line.kind === 'error' || line.kind === 'test' || getTestName(line) !== undefined;
}

/** A fault counts if the step ended soon after it, and no test or compiler failed in between. */
function findInfrastructureFault(lines: readonly ScoredLine[], lastCodeFault: number): number {
  const isFault = (line: ScoredLine): boolean =>
    line.kind === 'infrastructure' && line.distanceToEnd <= MAX_LINES_AFTER_FAULT;
  const lastTest = lines.findLastIndex((line) => line.kind === 'test');
  const faults = lines.flatMap((line, index) => {
    if (!isFault(line)) return [];
    // Installers report a package that they cannot download as one that does not exist.
    if (index < lastCodeFault && !(lastTest < 0 && lines[lastCodeFault]?.match?.mayBeNetwork)) return [];
    // The message of a failed test is not the step's own.
    const isTestMessage = lastTest >= 0 && (LOOPBACK.test(line.content) || lines.slice(index).some(isTestSummary));
    return isTestMessage ? [] : [index];
  });
  return faults.find((index) => findSignature(lines[index]?.content ?? '')) ?? faults.at(-1) ?? -1;
}

const LOOPBACK = /localhost|127\.0\.0\.1|::1\b/;

function isTestSummary(line: ScoredLine): boolean {
  return line.kind === 'summary' && /test|example|failed in/i.test(line.content);
}

/** An exception of a named class, or an error that points at a place in a source file. */
function isProgramError(line: ScoredLine): boolean {
  return line.kind === 'exception' && /\w(?:Error|Exception)\b|panicked|[Aa]ssert|^\S+\.\w{1,4}:\d+/.test(line.content);
}
