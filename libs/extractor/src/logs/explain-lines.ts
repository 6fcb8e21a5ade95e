import { DIAGNOSIS_LIMITS, type Explanation } from '@crowsnest/contracts';
import { toSafeLine, toSafeText } from '../safe-text';
import { blamesCode, categorize } from './categorize';
import { completeMatch } from './complete-match';
import { findFailedTests } from './failed-tests';
import { getFingerprint, getFingerprints } from './fingerprint';
import { buildHeadline } from './headline';
import { findKeyLine } from './key-line';
import type { LineClassifier } from './line-classifier';
import type { PlainLine } from './log-line';
import { scoreLines, selectFailedSteps, type ScoredLine } from './score-lines';
import { selectExcerpt } from './select-excerpt';
import { findSignature, findSplitSignature, toSignature } from './signature';
import { findStepSignature } from './step-signature';

export interface LogResult {
  readonly explanation: Explanation;
  /** Hashes of the lines that suggest a failure, for the `baseline` of a later log. */
  readonly fingerprints: number[];
  /** The same without the lines of the excerpt. If a failure repeats, these must not count for less. */
  readonly backgroundFingerprints: number[];
}

export function explainLines(
  all: readonly PlainLine[],
  classifier: LineClassifier,
  baseline: ReadonlySet<number>,
): LogResult {
  const failed = selectFailedSteps(all).map((line) => classifier.classify(line));
  const lines = scoreLines(failed.map(completeMatch), baseline);
  const bestIndex = findKeyLine(lines);
  const { category, index: categoryIndex } = categorize(lines, bestIndex);
  // Whatever else went wrong after the infrastructure failed is only a symptom.
  const keyIndex = category === 'infrastructure' ? (categoryIndex ?? bestIndex) : bestIndex;
  const key = lines[keyIndex];
  const excerpt = selectExcerpt(lines, keyIndex, [keyIndex, categoryIndex ?? keyIndex]);
  const signature =
    key && (getSignature(key, excerpt) ?? getSplitSignature(key, lines) ?? getActionSignature(key, lines));
  const failedSteps = new Set(failed.map(({ step }) => step));
  const others = all.filter((line) => !failedSteps.has(line.step) && classifier.isSuspect(line));
  const fingerprints = getFingerprints([...failed, ...others.map((line) => classifier.classify(line))]);
  const shown = new Set(excerpt.map(({ content }) => getFingerprint(content)));

  return {
    explanation: {
      headline: buildHeadline(lines, keyIndex),
      excerpt: excerpt.map(({ number, text }) => ({
        line: number,
        text: toSafeText(text, DIAGNOSIS_LIMITS.lineCharacters),
      })),
      keyLine: key?.number ?? null,
      step: key?.step.name ? toSafeLine(key.step.name, DIAGNOSIS_LIMITS.headlineCharacters) : null,
      failedTests: findFailedTests(lines),
      category,
      categoryLine: lines[categoryIndex ?? -1]?.number ?? null,
      signature: signature ? toSafeLine(signature, DIAGNOSIS_LIMITS.headlineCharacters) : null,
      warnings: [],
    },
    fingerprints,
    backgroundFingerprints: fingerprints.filter((fingerprint) => !shown.has(fingerprint)),
  };
}

/** The subject is named by the key line, or by another line of the same error. */
function getSignature(key: ScoredLine, excerpt: readonly ScoredLine[]): string | undefined {
  if (key.rule) return toSignature('rule', key.rule.id);
  const nearby = excerpt.filter(
    (line) => line.step === key.step && line.match && line.kind !== 'noise' && Math.abs(line.number - key.number) <= 5,
  );
  for (const line of [key, ...nearby]) {
    // The package is not at fault if the network was down.
    if (key.kind === 'infrastructure' && line.match?.mayBeNetwork) continue;
    const signature = findSignature(line.content);
    // Any message can have a link in it, and a network error before an error of another kind was not fatal.
    const isFatalFault = line.kind === 'infrastructure' && (line.number >= key.number || key.kind === 'infrastructure');
    if (signature && (!signature.startsWith('host:') || isFatalFault)) return signature;
  }
  return undefined;
}

function getSplitSignature(key: ScoredLine, lines: readonly ScoredLine[]): string | undefined {
  const earlier = lines.filter(({ step, number }) => step === key.step && number < key.number);
  return findSplitSignature(
    key.content,
    earlier.map(({ content }) => content),
  );
}

/** A shared action is to blame for its own step, unless a compiler, a test or the machine has failed in it. */
function getActionSignature(key: ScoredLine, lines: readonly ScoredLine[]): string | undefined {
  const hasOtherCulprit = key.kind === 'infrastructure' || lines.some(blamesCode);
  return hasOtherCulprit ? undefined : findStepSignature(key.step.name, true);
}
