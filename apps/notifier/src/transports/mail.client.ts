import { truncate } from '@crowsnest/contracts';
import type { StoredChannel } from '@crowsnest/entities';
import { guardedLookup, normalizeHost } from '@crowsnest/http';
import type { Settings } from '@crowsnest/settings';
import { withTimeout } from '@crowsnest/utils';
import { isIP, Socket } from 'node:net';
import type { SendResult } from '../domain/delivery';
import { percentDecode } from '../domain/destination';
import { toPlainText } from '../messages/message';
import type { Message } from '../messages/types';
import { TIMEOUT_MS, toFailedResult } from './send-errors';

export interface Mail {
  readonly message: Message;
  /** The same for each attempt, so that a mailbox can drop a duplicate. */
  readonly id: string;
  /** E-mails with the same thread id are shown as one conversation. */
  readonly threadId?: string;
}

const MAX_SUBJECT_CHARACTERS = 180;
const ENCODED_WORD_LENGTH = 52;

/** Only selected parts of the URL are passed on, because nodemailer's own query options can start programs. */
export async function sendMail(
  channel: Pick<StoredChannel, 'url' | 'to' | 'from'>,
  { message, id, threadId }: Mail,
  settings: Settings['mail'],
  signal: AbortSignal,
): Promise<SendResult> {
  const address = channel.url.startsWith('mailto:') ? settings.smtpUrl : channel.url;
  if (!address) return { error: 'The server has no CROWSNEST_SMTP_URL' };
  const url = new URL(address);
  const host = normalizeHost(url.hostname);
  const isImplicitTls = url.protocol === 'smtps:';
  const tls = url.searchParams.get('tls');
  const auth = url.username ? { user: percentDecode(url.username), pass: percentDecode(url.password) } : undefined;
  const socket = new Socket().on('error', () => undefined);
  const destroySocket = (): void => void socket.destroy(new Error('stopped'));
  signal.addEventListener('abort', destroySocket);
  try {
    const [{ createTransport }, { encodeWord }] = await Promise.all([
      import('nodemailer'),
      import('nodemailer/lib/mime-funcs'),
    ]);
    const subject = truncate(`[Crowsnest] ${message.headline}`, MAX_SUBJECT_CHARACTERS);
    const transport = createTransport({
      host: await resolveHost(host),
      port: Number(url.port) || (isImplicitTls ? 465 : auth ? 587 : 25),
      secure: isImplicitTls,
      auth,
      socket,
      ignoreTLS: tls === 'off',
      requireTLS: tls === 'required',
      // Opportunistic TLS is not verified, as is usual between mail servers. It is verified if a password is sent.
      tls: {
        servername: isIP(host) ? undefined : host,
        rejectUnauthorized: isImplicitTls || auth !== undefined || tls === 'required',
      },
    });
    const sending = transport.sendMail({
      from:
        channel.from ??
        settings.from ??
        `Crowsnest <${auth?.user.includes('@') ? auth.user : `crowsnest@${isIP(host) ? 'localhost' : host}`}>`,
      to: [...(channel.to ?? [])],
      // nodemailer passes on what looks encoded already, and a mail program would decode it.
      subject: subject.includes('=?') ? encodeWord(subject, 'B', ENCODED_WORD_LENGTH) : subject,
      text: toPlainText(message),
      messageId: `<${id}@crowsnest.invalid>`,
      references: threadId && `<${threadId}@crowsnest.invalid>`,
      headers: { 'Auto-Submitted': 'auto-generated' },
    });
    const { accepted, rejected } = await withTimeout(sending, TIMEOUT_MS, 'The mail server');
    if (rejected.length === 0) return {};
    return {
      remark: `The mail server refused ${rejected.length} of the ${accepted.length + rejected.length} recipients`,
    };
  } catch (error) {
    socket.destroy();
    const { name, responseCode } = error as Error & { responseCode?: number };
    const outcome = toFailedResult(name === 'UnavailableError' ? { code: 'ETIMEDOUT' } : error);
    return responseCode ? { error: `${outcome.error} (${responseCode})` } : outcome;
  } finally {
    signal.removeEventListener('abort', destroySocket);
  }
}

/** Prefers IPv4, because nodemailer is given only one address. */
function resolveHost(host: string): Promise<string> {
  return new Promise((resolve, reject) =>
    guardedLookup(host, { all: true }, (error, found) => {
      const addresses = typeof found === 'string' ? [] : found;
      if (error) reject(error);
      else resolve((addresses.find(({ family }) => family === 4) ?? addresses[0])?.address ?? host);
    }),
  );
}
