import { LIMITS } from '@crowsnest/contracts';
import { InvalidArgumentError, Option } from 'commander';

/** The server reads a large fleet in seconds, once it has stopped waiting. */
const ANSWER_MS = 45_000;

/** The option of both gates. */
export function createWaitOption(): Option {
  return new Option(
    '--wait <seconds>',
    `fail if earlier reports are not applied within this time (default: ${LIMITS.defaultGateWaitSeconds})`,
  ).argParser((text) => {
    if (/^\d+$/.test(text) && Number(text) <= LIMITS.maxGateWaitSeconds) return Number(text);
    throw new InvalidArgumentError(`It must be a whole number from 0 to ${LIMITS.maxGateWaitSeconds}.`);
  });
}

export function getGateTimeoutMs(waitSeconds: number = LIMITS.defaultGateWaitSeconds): number {
  return 1000 * waitSeconds + ANSWER_MS;
}
