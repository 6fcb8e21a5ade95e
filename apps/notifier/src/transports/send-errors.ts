import { errorCode } from '@crowsnest/utils';
import { LINK_LOCAL } from './guarded-lookup';

/** How one attempt went. `error` never holds the URL or the receiver's reply. */
export interface SendResult {
  readonly error?: string;
  /** It has arrived, but not everywhere. Another attempt would double it for those who have it. */
  readonly remark?: string;
  readonly retryAfterMs?: number;
  /** The receiver asks for a pause, which is no failure of the message. */
  readonly isThrottled?: boolean;
  /** The receiver asks never to be called again. */
  readonly isGone?: boolean;
}

export const TIMEOUT_MS = 15_000;

const ERROR_MESSAGES: Readonly<Record<string, string>> = {
  [LINK_LOCAL]: 'Its host has a link-local address',
  ECONNREFUSED: 'The connection was refused',
  ENOTFOUND: 'Its host is not known',
  EAUTH: 'The mail server refused the login',
  EENVELOPE: 'The mail server refused the sender or the recipients',
  ETIMEDOUT: 'It did not answer in time',
};

export function toFailedResult(error: unknown): SendResult {
  // nodemailer puts a code of its own in the place of the system's.
  const { name, originalCode } = error as Error & { originalCode?: string };
  const code = name === 'TimeoutError' ? 'ETIMEDOUT' : (originalCode ?? errorCode(error) ?? 'unknown');
  if (/CERT|UNABLE_TO_VERIFY/.test(code)) return { error: 'Its certificate is not trusted' };
  if (/^(ETLS|EPROTO$|ERR_SSL_)/.test(code)) return { error: 'TLS could not be set up' };
  return { error: ERROR_MESSAGES[code] ?? `It could not be reached (${code})` };
}
