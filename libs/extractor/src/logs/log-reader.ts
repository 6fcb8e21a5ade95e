import { LineSplitter, MAX_LINE_BYTES } from '../line-splitter';
import { createKeyMasker } from '../secrets';
import { StepTracker } from './ci-systems/step-tracker';
import { isRed, toContent, toRawText, toVisibleText } from './clean-line';
import { explainLines, type LogResult } from './explain-lines';
import { LineBuffer } from './line-buffer';
import { getWeight } from './line-weight';
import { compileRules, type LogRule } from './log-rules';
import { matchLine } from './match-line';

export interface LogOptions {
  readonly rules?: readonly LogRule[];
  /** The `fingerprints` of earlier logs of the same job. Lines that they had too count for less. */
  readonly baseline?: readonly number[];
}

/** GitLab's runner breaks a long line, and marks each continuation after its timestamp. */
const CONTINUATION = /^\d{4}-\S+Z [\da-f]{2}[OE]\+/;

/** Bytes that are not text decode to replacement and control characters. */
// eslint-disable-next-line no-control-regex
const BINARY = /[\x00-\x06\x0e-\x19\ufffd]/g;

/** Is given a log in chunks, and then explains why it failed. */
export class LogReader {
  private readonly splitter = new LineSplitter((line) => this.readRawLine(line));
  private readonly steps = new StepTracker();
  private readonly buffer = new LineBuffer();
  private readonly maskKeys = createKeyMasker();
  private readonly findRule;
  private lineCount = 0;
  private binaryLineCount = 0;
  private pending?: { number: number; raw: string };

  constructor(private readonly options: LogOptions = {}) {
    this.findRule = compileRules(options.rules ?? []);
  }

  write(chunk: Uint8Array): void {
    this.splitter.write(chunk);
  }

  finish(): LogResult {
    this.splitter.end();
    if (this.pending) this.addLine(this.pending);
    const result = explainLines(this.buffer.getLines(), new Set(this.options.baseline));
    if (this.binaryLineCount > 0) result.explanation.warnings.push('Parts of the log are not text, and were skipped.');
    return result;
  }

  private readRawLine(line: string): void {
    const number = ++this.lineCount;
    const raw = toRawText(line);
    // A section's mark is continued by the next line of output, which is better known by its own number.
    if (this.pending && CONTINUATION.test(line) && !this.pending.raw.includes('section_')) {
      if (this.pending.raw.length < MAX_LINE_BYTES) this.pending.raw += raw;
      return;
    }
    if (this.pending) this.addLine(this.pending);
    this.pending = { number, raw };
  }

  private addLine({ number, raw }: { number: number; raw: string }): void {
    const marked = this.steps.read(raw, toVisibleText(raw));
    if (!marked.text) return;
    if ((marked.text.match(BINARY)?.length ?? 0) > 3 + marked.text.length / 8) return void this.binaryLineCount++;

    const { step, role } = marked;
    const text = this.maskKeys(marked.text);
    const content = toContent(text);
    const isOutput = role !== 'command';
    const match = isOutput && role !== 'exit' ? matchLine(content) : undefined;
    const rule = isOutput ? this.findRule(text) : undefined;
    const kind = match?.kind;
    const weight = getWeight({ kind, role, rule }, isRed(raw));
    this.buffer.add({ number, text, content, step, role, kind, weight, match, rule });
  }
}
