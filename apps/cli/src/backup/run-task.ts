import { SetupError, UnavailableError } from '@crowsnest/utils';
import { Cleanup } from '@crowsnest/platform';
import { EXIT, Failure } from '../failure';

/** Closes whatever the work opened, and gives its errors their exit codes. */
export function runTask(work: (cleanup: Cleanup) => Promise<void>): Promise<void> {
  return Cleanup.around(async (cleanup) => {
    try {
      await work(cleanup);
    } catch (error) {
      if (error instanceof SetupError) throw new Failure(EXIT.refused, error.message);
      throw error instanceof UnavailableError ? new Failure(EXIT.unavailable, error.message) : error;
    }
  });
}
