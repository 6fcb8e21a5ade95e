/** Chooses the lines to show. Each scored line lends some of its score to its neighbours, and the highest win. */
import { DIAGNOSIS_LIMITS } from '@crowsnest/contracts';
import type { ScoredLine } from './score-lines';

/** The share of a score that reaches the next line, on the side that has the details and on the other. */
const TOWARDS_DETAILS = 0.93;
const AWAY_FROM_DETAILS = 0.72;

/** The end of a failed step is worth showing even if nothing there looks like an error. */
const STEP_END_SCORE = 4;
const KEY_LINE_FACTOR = 1.25;
const NOISE_FACTOR = 0.4;
const REPEAT_FACTOR = 0.6;

/** The key line's details are shown in one piece, up to this many lines. */
const KEY_PASSAGE_LINES = 18;

/** A line with less than this share of the best score is not worth the reader's time, even if there is room. */
const MIN_SHARE = 0.03;

/** Returns the chosen lines in the log's order. `required` are the indexes of lines that must be among them. */
export function selectExcerpt(
  lines: readonly ScoredLine[],
  keyIndex: number,
  required: readonly number[],
): ScoredLine[] {
  const scores = spreadScores(lines, keyIndex);
  const getScore = (index: number): number => scores[index] ?? 0;
  const byScore = (a: number, b: number): number => getScore(b) - getScore(a);
  const candidates = [...lines.keys()]
    .filter((index) => getScore(index) > MIN_SHARE * getScore(keyIndex))
    .sort(byScore);

  const seen = new Set<string>();
  for (const index of candidates) {
    const { content, kind } = lines[index] as ScoredLine;
    if (kind === 'noise') scores[index] = getScore(index) * NOISE_FACTOR;
    else if (seen.has(content) || !/[\p{L}\p{N}^]/u.test(content)) scores[index] = getScore(index) * REPEAT_FACTOR;
    seen.add(content);
  }
  const chosen = new Set([...required, ...getEssentialLines(lines, keyIndex), ...candidates.sort(byScore)]);
  return [...chosen]
    .flatMap((index) => lines[index] ?? [])
    .slice(0, DIAGNOSIS_LIMITS.excerptLines)
    .sort((a, b) => a.number - b.number);
}

/** Returns the indexes of the key line's details, and of the lines with which its step ended. */
function getEssentialLines(lines: readonly ScoredLine[], keyIndex: number): number[] {
  const key = lines[keyIndex];
  const findLast = (test: (line: ScoredLine) => boolean): number =>
    lines.findLastIndex((line) => line.step === key?.step && test(line));
  const end = findLast(({ distanceToEnd }) => distanceToEnd === 0);
  const direction = isAfterDetails(key) || key?.role === 'exit' ? -1 : 1;
  return [
    ...Array.from({ length: KEY_PASSAGE_LINES }, (_, distance) => keyIndex + direction * distance),
    end,
    end - 1,
    findLast(({ role }) => role === 'exit'),
    findLast(({ kind }) => kind === 'summary'),
  ].filter((index) => lines[index]?.step === key?.step);
}

function spreadScores(lines: readonly ScoredLine[], keyIndex: number): Float64Array {
  const scores = new Float64Array(lines.length);
  const spread = (from: number, score: number, direction: 1 | -1, share: number): void => {
    const step = lines[from]?.step;
    for (let distance = 0; distance < DIAGNOSIS_LIMITS.excerptLines; distance++, score *= share) {
      const index = from + direction * distance;
      if (lines[index]?.step !== step) return;
      scores[index] = Math.max(scores[index] ?? 0, score);
    }
  };

  lines.forEach((line, index) => {
    if (line.distanceToEnd === 0) spread(index, STEP_END_SCORE, -1, TOWARDS_DETAILS);
    const score = index === keyIndex ? Math.max(line.score, STEP_END_SCORE) * KEY_LINE_FACTOR : line.score;
    if (score === 0) return;
    const followsDetails = isAfterDetails(line);
    spread(index, score, 1, followsDetails ? AWAY_FROM_DETAILS : TOWARDS_DETAILS);
    spread(index, score, -1, followsDetails ? TOWARDS_DETAILS : AWAY_FROM_DETAILS);
  });
  return scores;
}

function isAfterDetails(line: ScoredLine | undefined): boolean {
  return line?.match?.followsDetails ?? line?.match?.kind === 'summary';
}
