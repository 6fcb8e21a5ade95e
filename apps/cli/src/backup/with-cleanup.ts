import { Cleanup } from '@crowsnest/platform';
import { SetupError, UnavailableError } from '@crowsnest/utils';
import { CliError, ExitCode } from '../output/cli-error';

/** Closes whatever the work opened, and gives its errors their exit codes. */
export function runWithCleanup(work: (cleanup: Cleanup) => Promise<void>): Promise<void> {
  return Cleanup.around(async (cleanup) => {
    try {
      await work(cleanup);
    } catch (error) {
      if (error instanceof SetupError) throw new CliError(ExitCode.failed, error.message);
      throw error instanceof UnavailableError ? new CliError(ExitCode.unavailable, error.message) : error;
    }
  });
}
