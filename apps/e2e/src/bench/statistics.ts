export interface Spread {
  readonly median: number;
  readonly lowest: number;
  readonly highest: number;
}

export function percentile(values: readonly number[], share: number): number {
  return values.toSorted((a, b) => a - b)[Math.ceil(share * values.length) - 1] ?? NaN;
}

export function getSpread(values: readonly number[]): Spread {
  return { median: percentile(values, 0.5), lowest: Math.min(...values), highest: Math.max(...values) };
}

/** Runs the trials in turn, so that the machine's noise affects them equally. */
export async function alternate<Key>(
  trials: ReadonlyMap<Key, () => Promise<number>>,
  rounds: number,
): Promise<Map<Key, Spread>> {
  const results = new Map([...trials.keys()].map((key): [Key, number[]] => [key, []]));
  for (let round = 0; round < rounds; round++) {
    for (const [key, trial] of trials) results.get(key)?.push(await trial());
  }
  return new Map([...results].map(([key, values]) => [key, getSpread(values)]));
}

export function rounded(value: number): string {
  return value.toLocaleString('en', { maximumSignificantDigits: 3 });
}

export function describeTarget(target: string, isMet: boolean): string {
  return `target ${target}: ${isMet ? 'met' : 'MISSED'}`;
}

export function printResult(name: string, { median, lowest, highest }: Spread, unit: string, ...notes: string[]): void {
  const range = `(${rounded(lowest)} to ${rounded(highest)})`;
  console.log(
    `${name.padEnd(48)}${`${rounded(median)}${unit}`.padStart(10)}  ${range.padEnd(22)}${notes.join('; ')}`.trimEnd(),
  );
}
