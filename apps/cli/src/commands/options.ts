import { InvalidArgumentError } from 'commander';

export function parsePositiveInteger(text: string): number {
  if (!/^[1-9]\d*$/.test(text)) throw new InvalidArgumentError('It must be a whole number above 0.');
  return Number(text);
}

/** For an option that may be repeated. */
export function collect(value: string, earlier: string[] = []): string[] {
  return [...earlier, value];
}

/** For an option that may be repeated, and may also hold several comma-separated values. */
export function collectCommaSeparated(values: string, earlier: string[] = []): string[] {
  return [...earlier, ...values.split(',')];
}
