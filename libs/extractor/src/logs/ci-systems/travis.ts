import type { Step } from '../log-line';
import { createStep, type CiSystem, type MarkedLine, type StepReader } from './step-reader';

/** A command of several lines ends with the part after its closing quote. */
const EXIT = /" (?:failed and )?exited with (\d+)(?: during .*)?\.$|^The command .* failed \d+ times\.$/;
const END_OF_QUOTE = /" (?:failed|exited)\b/;
const TERMINATED =
  /^(?:No output has been received in the last|The job exceeded the maximum|The log length has exceeded)/;
const CLEANUP_FOLD = /travis_fold:start:(?:after_(?:failure|script)|before_cache)/;
const CLOSING_LINES =
  /^(?:Done\. Your build exited with|Your build has been stopped|The build has been terminated|The job has been terminated|Check the details on how to adjust)/;

/** Each timed command is a step. The commands of `script` all run, so several can fail. */
class TravisStepReader implements StepReader {
  private isCleanup = false;
  private isQuotingCommand = false;

  constructor(private step: Step) {}

  read(raw: string, text: string): MarkedLine {
    if (raw.includes('travis_')) {
      this.isCleanup ||= CLEANUP_FOLD.test(raw);
      // A script can time its own parts, and those have no prompt.
      if (raw.includes('travis_time:start:') && text.startsWith('$ ')) {
        this.step = createStep(this.isCleanup ? 'cleanup' : 'script', text.slice(2));
        this.isQuotingCommand = false;
        return { text, step: this.step, role: 'command' };
      }
    }
    if (CLOSING_LINES.test(text)) return { text: '', step: this.step };
    if (TERMINATED.test(text)) {
      this.step.hasFailed = true;
      return { text, step: this.step, role: 'error' };
    }
    const exit = text.endsWith('.') && EXIT.exec(text);
    const isQuote = this.isQuotingCommand || text.startsWith('The command "');
    this.isQuotingCommand = isQuote && !END_OF_QUOTE.test(text);
    if (!exit) return { text, step: this.step, role: isQuote ? 'command' : undefined };

    const { step } = this;
    step.hasFailed ||= exit[1] !== '0';
    if (exit[1] !== undefined) this.step = createStep(step.hasFailed ? 'cleanup' : 'script');
    return { text, step, role: 'exit' };
  }
}

export const TRAVIS: CiSystem = {
  recognizes: (raw) => raw.includes('travis_fold:') || raw.includes('travis_time:'),
  createReader: (step) => new TravisStepReader(step),
};
