import { ApiError } from '@crowsnest/contracts';

/** Returns true if a call failed because the installation does not run the service. */
export function isServiceMissing(error: unknown): boolean {
  return error instanceof ApiError && error.code === 'service-not-configured';
}
