import type { Cleanup } from '@crowsnest/platform';
import type { ParsedMail } from 'mailparser';
import { once } from 'node:events';
import type { AddressInfo } from 'node:net';

/**
 * Starts a real SMTP server on loopback, which rejects mail to `nobody@`. With a password, it requires that and has no
 * TLS. Without one, it offers STARTTLS with a self-signed certificate.
 */
export async function startMailbox(
  cleanup: Cleanup,
  password?: string,
): Promise<{ port: number; mails: ParsedMail[] }> {
  // Loaded on demand, because few tests need them and every test file loads this one.
  const [{ simpleParser }, { SMTPServer }] = await Promise.all([import('mailparser'), import('smtp-server')]);
  const mails: ParsedMail[] = [];
  const server = new SMTPServer({
    logger: false,
    closeTimeout: 1,
    disableReverseLookup: true,
    authOptional: !password,
    allowInsecureAuth: true,
    disabledCommands: password ? ['STARTTLS'] : [],
    onAuth: (login, _, done): void =>
      login.password === password ? done(null, { user: login.username }) : done(new Error('a private remark')),
    onRcptTo: ({ address }, _, done): void => done(address.startsWith('nobody@') ? new Error('unknown') : null),
    onData: (stream, _, done): void => void simpleParser(stream).then((mail) => done(void mails.push(mail)), done),
  });
  await once(server.on('error', () => undefined).listen(0, '127.0.0.1'), 'listening');
  cleanup.add(() => server.close());
  return { port: (server.server.address() as AddressInfo).port, mails };
}
