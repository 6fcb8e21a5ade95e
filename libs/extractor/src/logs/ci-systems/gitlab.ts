import type { Step } from '../log-line';
import { createStep, type CiSystem, type MarkedLine, type StepReader } from './step-reader';

const SECTION_START = /section_start:\d+:([\w.-]+)/g;
const SETUP_SECTION = /^(?:resolve_secrets|prepare_\w+|get_sources|restore_cache|download_artifacts)$/;
const SCRIPT_SECTION = /^(?:step|build)_\w+$/;
const CLEANUP_SECTION = /^(?:after_script|archive_cache\w*|upload_artifacts\w*|cleanup_\w+)$/;
const EXIT =
  /^ERROR: Job failed: (?:command terminated with )?(?:exit (?:code|status) \d+|Process exited with status \d+)$/;

/**
 * The runner's own sections divide the log, and each `$ command` of the script is a step. A job stops at its first
 * failure, so the failed step is the last one before the clean-up.
 */
class GitlabStepReader implements StepReader {
  private lastStepOfJob: Step;

  constructor(private step: Step) {
    this.lastStepOfJob = step;
  }

  read(raw: string, text: string): MarkedLine {
    if (raw.includes('section_start:')) {
      for (const [, section = ''] of raw.matchAll(SECTION_START)) this.startSection(section);
    }
    if (this.step.phase === 'script' && text.startsWith('$ ') && raw.includes('32;1m$ ')) {
      this.step = this.lastStepOfJob = createStep('script', text.slice(2));
      return { text, step: this.step, role: 'command' };
    }
    if (text.startsWith('ERROR: Job failed') || text.startsWith("Job's log exceeded limit")) {
      this.lastStepOfJob.hasFailed = true;
      return { text, step: this.lastStepOfJob, role: EXIT.test(text) ? 'exit' : 'error' };
    }
    return { text, step: this.step };
  }

  private startSection(section: string): void {
    if (SETUP_SECTION.test(section)) this.step = this.lastStepOfJob = createStep('setup', section);
    else if (SCRIPT_SECTION.test(section)) this.step = this.lastStepOfJob = createStep('script');
    // These two sections only run after the script has passed, so a failure must be theirs.
    else if (/^(?:archive_cache|upload_artifacts_on_success)$/.test(section))
      this.step = this.lastStepOfJob = createStep('script', section);
    else if (CLEANUP_SECTION.test(section)) this.step = createStep('cleanup', section);
  }
}

export const GITLAB: CiSystem = {
  recognizes: (raw, text) => raw.includes('section_start:') || text.startsWith('Running with gitlab-runner '),
  createReader: (step) => new GitlabStepReader(step),
};
