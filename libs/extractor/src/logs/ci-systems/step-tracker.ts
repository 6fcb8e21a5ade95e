import { BUILDKITE } from './buildkite';
import { GITHUB } from './github';
import { GITLAB } from './gitlab';
import { createStep, type MarkedLine, type StepReader } from './step-reader';
import { TRAVIS } from './travis';

const CI_SYSTEMS = [GITHUB, GITLAB, TRAVIS, BUILDKITE];

/** Reads the marks of the first CI system that it recognizes. Another system's marks are then only a tool's output. */
export class StepTracker implements StepReader {
  private readonly firstStep = createStep('script');
  private reader?: StepReader;

  read(raw: string, text: string): MarkedLine {
    this.reader ??= CI_SYSTEMS.find((system) => system.recognizes(raw, text))?.createReader(this.firstStep);
    return this.reader?.read(raw, text) ?? { text, step: this.firstStep };
  }
}
