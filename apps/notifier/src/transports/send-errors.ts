import { LINK_LOCAL } from '@crowsnest/http';
import { errorCode } from '@crowsnest/utils';
import type { SendResult } from '../domain/delivery';

export const TIMEOUT_MS = 15_000;

const ERROR_MESSAGES: Readonly<Record<string, string>> = {
  [LINK_LOCAL]: 'The destination has a link-local address',
  ECONNREFUSED: 'The connection was refused',
  ENOTFOUND: 'The host of the destination was not found',
  EAUTH: 'The mail server refused the login',
  EENVELOPE: 'The mail server refused the sender or the recipients',
  ETIMEDOUT: 'The destination did not answer in time',
};

export function toFailedResult(error: unknown): SendResult {
  // nodemailer replaces the system's error code with its own.
  const { name, originalCode } = error as Error & { originalCode?: string };
  const code = name === 'TimeoutError' ? 'ETIMEDOUT' : (originalCode ?? errorCode(error) ?? 'unknown');
  if (/CERT|UNABLE_TO_VERIFY/.test(code)) return { error: 'The certificate of the destination is not trusted' };
  if (/^(ETLS|EPROTO$|ERR_SSL_)/.test(code)) return { error: 'TLS could not be set up' };
  return { error: ERROR_MESSAGES[code] ?? `The destination could not be reached (${code})` };
}

/** The webhook was deleted (404), or its token is wrong (401). Discord restricts an address that keeps trying either. */
export function isDiscordWebhookGone(status: number): boolean {
  return status === 404 || status === 401;
}

/** Only Slack's own words count, because a proxy in front of a Slack-compatible server may answer 404 for a while. */
export function isSlackWebhookGone(status: number, reply: string): boolean {
  return status === 404 && ['no_service', 'no_team', 'channel_not_found'].includes(reply.trim());
}
