import type { Step } from '../log-line';
import { createStep, type CiSystem, type MarkedLine, type StepReader } from './step-reader';

const MARK = /^##\[(\w+)\]/;
const EXIT =
  /^(?:Process completed with exit code|(?:The process )?'?\S+?'? (?:failed|exited) with (?:exit )?code|Docker run failed with exit code|Executing the custom container implementation failed|(?:Error: )?failed to run script step)/;
const CLEANUP =
  /^(?:Post job cleanup\.|Cleaning up orphan processes|Stop and remove container: |Print service container logs: )/;

/** `##[group]Run …` starts a step. The group holds the script and its settings, and the output follows the group. */
class GithubStepReader implements StepReader {
  private header?: 'script' | 'settings';

  constructor(private step: Step) {}

  read(_raw: string, line: string): MarkedLine {
    const mark = MARK.exec(line);
    if (!mark) {
      if (this.header) return this.readHeader(line);
      if (CLEANUP.test(line)) this.step = createStep('cleanup');
      return { text: line, step: this.step };
    }

    const text = line.slice(mark[0].length);
    this.header = undefined;
    if (mark[1] === 'group' && text.startsWith('Run ')) {
      this.header = 'script';
      this.step = createStep(this.step.phase === 'cleanup' ? 'cleanup' : 'script', text);
      return { text, step: this.step, role: 'command' };
    }
    if (mark[1] === 'error') {
      this.step.hasFailed = true;
      return { text, step: this.step, role: EXIT.test(text) ? 'exit' : 'error' };
    }
    if (mark[1] === 'warning') return { text: `Warning: ${text}`, step: this.step };
    return { text: mark[1] === 'debug' ? '' : text, step: this.step };
  }

  private readHeader(text: string): MarkedLine {
    if (/^(?:shell: |with:$|env:$)/.test(text)) this.header = 'settings';
    const isHidden = this.header === 'settings' || this.step.name === `Run ${text}`;
    return { text: isHidden ? '' : text, step: this.step, role: 'command' };
  }
}

export const GITHUB: CiSystem = {
  recognizes: (_raw, text) => MARK.test(text),
  createReader: (step) => new GithubStepReader(step),
};
