/** Tells an outage of PostgreSQL, which is retried without limit, from a bug or a bad record, which is not. */
import { errorCode, errorMessage, isNetworkError } from '@crowsnest/utils';
import { QueryFailedError } from 'typeorm';

const CANNOT_CONNECT_NOW = '57P03';
const PROTOCOL_VIOLATION = '08P01';

/** SQLSTATE codes, and classes of them, that say nothing about the query or its data. */
const TRANSIENT_CODES = [
  '08', // connection exception
  '25006', // read-only transaction, as after a failover
  '25P03', // idle-in-transaction timeout
  '25P04', // transaction timeout
  '40', // deadlock or serialization failure
  '53', // insufficient resources, such as a full disk
  '55P03', // lock timeout
  '57', // shutdown, or a cancelled statement
  '58', // I/O error on the server
];

/** `pg` gives these errors no code. */
const TRANSIENT_MESSAGES = /^(Connection terminated|Query read timeout|Client .* is not queryable)/;

/** Whether a query failed for a reason that may pass. An error that did not come from a query is never transient. */
export function isTransientQueryError(error: unknown): boolean {
  if (!(error instanceof QueryFailedError)) return false;
  const cause = error.driverError as Error;
  const code = errorCode(cause);
  if (code === undefined) return TRANSIENT_MESSAGES.test(errorMessage(cause));
  // PostgreSQL uses this code for a malformed query, and names the routine that noticed. PgBouncer uses it for outages.
  if (code === PROTOCOL_VIOLATION) return (cause as { routine?: string }).routine === undefined;
  return isNetworkError(cause) || TRANSIENT_CODES.some((prefix) => code.startsWith(prefix));
}

/** Whether a failure to connect may mean only that the server has not finished starting. */
export function isServerStarting(error: unknown): boolean {
  // A Unix socket that does not exist yet gives ENOENT, which is a failure of the `connect` system call.
  const isSocketError = (error as NodeJS.ErrnoException).syscall === 'connect';
  return isSocketError || isNetworkError(error) || errorCode(error) === CANNOT_CONNECT_NOW;
}
