/** Validates a channel's destination. No error message here repeats the URL, which is a secret. */
import { LIMITS, validationError, type ChannelKind } from '@crowsnest/contracts';
import type { StoredChannel } from '@crowsnest/entities';
import { isLinkLocal } from '@crowsnest/http';
import type { Settings } from '@crowsnest/settings';
import * as z from 'zod';

export type Destination = Pick<StoredChannel, 'url' | 'to' | 'from'>;

/** Internal relays take addresses such as `root@localhost`. */
const mailAddress = z.email({ pattern: z.regexes.html5Email });

export function parseDestination(
  kind: ChannelKind,
  given: { url: string; to?: string | readonly string[]; from?: string },
  mail: Settings['mail'],
): Destination {
  if (kind !== 'email') {
    if (given.to ?? given.from) throw fieldError(given.to ? 'to' : 'from', 'is only for e-mail');
    return { url: parseServerUrl(given.url, /^https?:$/, 'must be an http or https URL').href };
  }
  const isServer = /^[a-z]+:\/\//i.test(given.url);
  const url = isServer ? parseServerUrl(given.url, /^smtps?:$/, 'must be mailto:, smtp:// or smtps://') : undefined;
  if (!url && !mail.smtpUrl)
    throw fieldError('url', 'must be smtp://HOST?to=ADDRESS, unless the server has a CROWSNEST_SMTP_URL');
  // A + in an e-mail address must not be decoded as a space.
  const query = new URLSearchParams(url?.search.replaceAll('+', '%2B'));
  const inUrl = url ? query.getAll('to') : [percentDecode(given.url.replace(/^mailto:|\?.*/gi, ''))];
  const to = [given.to ?? inUrl]
    .flat()
    .flatMap((list) => list.split(/[,;]/))
    .map((address) => address.trim())
    .filter(Boolean);
  if (to.length === 0 || to.length > LIMITS.mailRecipients || !to.every(isMailbox)) {
    throw fieldError(given.to || url ? 'to' : 'url', `must be 1 to ${LIMITS.mailRecipients} e-mail addresses`);
  }
  const from = given.from ?? query.get('from') ?? undefined;
  if (from !== undefined && !isMailbox(from)) throw fieldError('from', 'must be an e-mail address');
  return { url: url?.href ?? 'mailto:', to, from };
}

export function percentDecode(text: string): string {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}

function isMailbox(typed: string): boolean {
  return mailAddress.safeParse(/^[^<>\p{Cc}]*<([^<>]+)>$/u.exec(typed)?.[1] ?? typed).success;
}

function parseServerUrl(typed: string, protocol: RegExp, rule: string): URL {
  const url = URL.canParse(typed) && !/\s/.test(typed) ? new URL(typed) : undefined;
  if (!url?.hostname || !protocol.test(url.protocol)) throw fieldError('url', rule);
  if (isLinkLocal(url.hostname)) throw fieldError('url', 'must not be a link-local address');
  return url;
}

function fieldError(field: string, message: string): Error {
  return validationError([{ field, message }]);
}
