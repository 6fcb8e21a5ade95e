import type { Settings } from '@crowsnest/settings';

export type MailConfig = Settings['mail'];

export const MAIL_CONFIG = Symbol('MAIL_CONFIG');
