import type { Cleanup } from '@crowsnest/platform';
import type { Environment } from '@crowsnest/settings';
import { CROWSNEST, Installation } from '@crowsnest/testing';

/** A build of Crowsnest that can be measured. */
export class Build {
  static readonly current = new Build('current', CROWSNEST);

  private constructor(
    readonly name: string,
    private readonly command: typeof CROWSNEST,
  ) {}

  static firstRelease(path: string): Build {
    return new Build('622c34d', [process.execPath, path]);
  }

  install(cleanup: Cleanup, settings: Environment = {}): Installation {
    return new Installation(cleanup, settings, this.command);
  }
}
