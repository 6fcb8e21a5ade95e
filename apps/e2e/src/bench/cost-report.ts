import type { Cost } from './cost';
import { rounded } from './statistics';

/** Dollars per million request units, on demand in us-east-1. */
const PRICES = { write: 0.625, read: 0.125 };
const RUNS_A_SECOND = 1_000;
const HOTTEST_SHOWN = 4;

export function printCosts(costs: readonly Cost[]): void {
  const mixed = getWeightedMix(costs);
  console.log('\nA run that                 share   write units   read units   bus bytes   $ a million');
  for (const { name, share, writeUnits, readUnits, busBytes } of [...costs, mixed]) {
    const writes = [...writeUnits.values()].reduce((sum, units) => sum + units, 0);
    const values = [writes, readUnits, busBytes, writes * PRICES.write + readUnits * PRICES.read];
    const columns = values.map((value) => rounded(value).padStart(13));
    console.log(`${name.padEnd(27)}${`${rounded(100 * share)}%`.padStart(5)}${columns.join('')}`);
  }
  for (const { name, writeUnits } of [mixed, ...costs.filter(({ share }) => share > 0)]) {
    console.log(`Write units a second on the hottest keys, if each of 1,000 runs a second ${name}:`);
    for (const [key, units] of getHottestKeys(writeUnits))
      console.log(`${rounded(units * RUNS_A_SECOND).padStart(9)}  ${key}`);
  }
}

function getWeightedMix(costs: readonly Cost[]): Cost {
  const weightedSum = (getValue: (cost: Cost) => number): number =>
    costs.reduce((sum, cost) => sum + cost.share * getValue(cost), 0);
  const keys = new Set(costs.flatMap(({ writeUnits }) => [...writeUnits.keys()]));
  return {
    name: 'is of that mix',
    share: weightedSum(() => 1),
    readUnits: weightedSum(({ readUnits }) => readUnits),
    busBytes: weightedSum(({ busBytes }) => busBytes),
    writeUnits: new Map([...keys].map((key) => [key, weightedSum(({ writeUnits }) => writeUnits.get(key) ?? 0)])),
  };
}

/** Of the shards of one key, only the hottest is listed. */
function getHottestKeys(writeUnits: Cost['writeUnits']): [string, number][] {
  const coolestFirst = [...writeUnits].sort(([, a], [, b]) => a - b);
  const byStem = new Map(coolestFirst.map((entry) => [entry[0].replace(/#\d+$/, ''), entry]));
  return [...byStem.values()].sort(([, a], [, b]) => b - a).slice(0, HOTTEST_SHOWN);
}
