import { destination, pino, stdTimeFunctions, type Logger } from 'pino';

/** JSON lines on standard error, which leaves standard output to what a command prints. */
export function createLogger(level: string): Logger {
  return pino(
    { level, base: null, timestamp: stdTimeFunctions.isoTime, formatters: { level: (label) => ({ level: label }) } },
    destination({ dest: 2, sync: true }),
  );
}
