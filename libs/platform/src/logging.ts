import { createRequire } from 'node:module';
import type { Settings } from '@crowsnest/settings';
import { destination, pino, stdTimeFunctions, type DestinationStream, type Logger } from 'pino';

/** Logs go to standard error, so that standard output holds only a command's own output. */
export function createLogger(
  level: string,
  format: Settings['logFormat'] = process.stderr.isTTY ? 'text' : 'json',
): Logger {
  // A log that cannot be written, as on a full disk, must not take the server down.
  const stream = destination({ dest: 2, sync: true, maxLength: 1_000_000 }).on('error', () => undefined);
  return pino(
    { level, base: null, timestamp: stdTimeFunctions.isoTime, formatters: { level: (label) => ({ level: label }) } },
    format === 'text' ? prettyStream(stream) : stream,
  );
}

function prettyStream(stream: DestinationStream): DestinationStream {
  const { prettyFactory } = createRequire(import.meta.url)('pino-pretty') as typeof import('pino-pretty');
  const prettify = prettyFactory({
    singleLine: true,
    colorize: Boolean(process.stderr.isTTY),
    translateTime: 'SYS:HH:MM:ss',
  });
  return { write: (line) => stream.write(prettify(line)) };
}
