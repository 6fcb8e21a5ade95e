import { LineSplitter, MAX_LINE_BYTES } from '../line-splitter';
import { createKeyMasker } from '../secrets';
import { StepTracker } from './ci-systems/step-tracker';
import { isBinary, isRed, toRawText, toVisibleText } from './clean-line';
import { explainLines, type LogResult } from './explain-lines';
import { LineBuffer } from './line-buffer';
import { LineClassifier } from './line-classifier';
import type { LogRule } from './log-rules';

export interface LogOptions {
  readonly rules?: readonly LogRule[];
  /** The `fingerprints` of earlier logs of the same job. Lines that they had too count for less. */
  readonly baseline?: readonly number[];
}

/** GitLab's runner breaks a long line, and marks each continuation after its timestamp. */
const CONTINUATION = /^\d{4}-\S+Z [\da-f]{2}[OE]\+/;

/** Is given a log in chunks, and then explains why it failed. */
export class LogReader {
  private readonly splitter = new LineSplitter((line) => this.readRawLine(line));
  private readonly steps = new StepTracker();
  private readonly classifier: LineClassifier;
  private readonly buffer: LineBuffer;
  private readonly maskKeys = createKeyMasker();
  private lineCount = 0;
  private binaryLineCount = 0;
  private pending?: { number: number; raw: string };

  constructor(private readonly options: LogOptions = {}) {
    this.classifier = new LineClassifier(options.rules ?? []);
    this.buffer = new LineBuffer(this.classifier);
  }

  write(chunk: Uint8Array): void {
    this.splitter.write(chunk);
  }

  finish(): LogResult {
    this.splitter.end();
    if (this.pending) this.addLine(this.pending);
    const result = explainLines(this.buffer.getLines(), this.classifier, new Set(this.options.baseline));
    if (this.binaryLineCount > 0) result.explanation.warnings.push('Parts of the log are not text, and were skipped.');
    return result;
  }

  private readRawLine(line: string): void {
    const number = ++this.lineCount;
    const raw = toRawText(line);
    // A section's mark is continued by the next line of output, which is better known by its own number.
    if (
      this.pending &&
      line.startsWith('+', line.length - raw.length - 1) &&
      CONTINUATION.test(line) &&
      !this.pending.raw.includes('section_')
    ) {
      if (this.pending.raw.length < MAX_LINE_BYTES) this.pending.raw += raw;
      return;
    }
    if (this.pending) this.addLine(this.pending);
    this.pending = { number, raw };
  }

  private addLine({ number, raw }: { number: number; raw: string }): void {
    const { text, step, role } = this.steps.read(raw, toVisibleText(raw));
    if (!text) return;
    if (isBinary(text)) this.binaryLineCount++;
    else this.buffer.add({ number, text: this.maskKeys(text), step, role, isRed: isRed(raw) });
  }
}
