import type { Step } from '../log-line';
import { createStep, type CiSystem, type MarkedLine, type StepReader } from './step-reader';

/** Go's test results and the headers of a diff start with the same characters as a group. */
const GROUP = /^(?:---|\+\+\+|~~~) (?!(?:FAIL|PASS|SKIP): |[ab]\/|\/dev\/null)(.+)/;
const CLEANUP_GROUP = /^(?:Running .*(?:post-command|pre-artifact|post-artifact|pre-exit) hook|Uploading artifacts)/;
const SETUP_GROUP = /^(?:Preparing (?:working directory|plugins)|Running .*(?:environment|checkout) hook)/;
const EXIT = /^(?:🚨 )?Error: The command exited with status|^user command error: /;

/** Each group is a step. The agent reports a failure at once, so it belongs to the group that is open. */
class BuildkiteStepReader implements StepReader {
  constructor(private step: Step) {}

  read(_raw: string, text: string): MarkedLine {
    if (text === '^^^ +++') return { text: '', step: this.step };
    const name = GROUP.exec(text)?.[1];
    if (name !== undefined) {
      const isCleanup = this.step.phase === 'cleanup' || CLEANUP_GROUP.test(name);
      this.step = createStep(isCleanup ? 'cleanup' : SETUP_GROUP.test(name) ? 'setup' : 'script', name);
      return { text: name, step: this.step, role: 'command' };
    }
    const role = EXIT.test(text) ? 'exit' : text.startsWith('🚨 Error: ') ? 'error' : undefined;
    if (role) this.step.hasFailed = true;
    return { text, step: this.step, role };
  }
}

export const BUILDKITE: CiSystem = {
  recognizes: (raw, text) => raw.startsWith('\x1b_bk;') || /^~~~ (?:Running|Preparing) /.test(text),
  createReader: (step) => new BuildkiteStepReader(step),
};
