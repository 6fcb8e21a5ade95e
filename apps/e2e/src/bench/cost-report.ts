import type { Cost } from './cost';
import { rounded } from './statistics';

/** Dollars a million, on demand in us-east-1. */
const PRICES = { write: 0.625, read: 0.125 };
const RUNS_A_SECOND = 1_000;
const HOTTEST_SHOWN = 4;

export function printBill(costs: readonly Cost[]): void {
  const mixed = mixOf(costs);
  console.log('\nA run that                 share   write units   read units   bus bytes   $ a million');
  for (const { name, share, writeUnits, readUnits, busBytes } of [...costs, mixed]) {
    const writes = [...writeUnits.values()].reduce((sum, units) => sum + units, 0);
    const figures = [writes, readUnits, busBytes, writes * PRICES.write + readUnits * PRICES.read];
    const columns = figures.map((figure) => rounded(figure).padStart(13));
    console.log(`${name.padEnd(27)}${`${rounded(100 * share)}%`.padStart(5)}${columns.join('')}`);
  }
  for (const { name, writeUnits } of [mixed, ...costs.filter(({ share }) => share > 0)]) {
    console.log(`Write units a second on the hottest keys, if each of 1,000 runs a second ${name}:`);
    for (const [key, units] of hottestOf(writeUnits))
      console.log(`${rounded(units * RUNS_A_SECOND).padStart(9)}  ${key}`);
  }
}

function mixOf(costs: readonly Cost[]): Cost {
  const weighed = (figureOf: (cost: Cost) => number): number =>
    costs.reduce((sum, cost) => sum + cost.share * figureOf(cost), 0);
  const keys = new Set(costs.flatMap(({ writeUnits }) => [...writeUnits.keys()]));
  return {
    name: 'is of that mix',
    share: weighed(() => 1),
    readUnits: weighed(({ readUnits }) => readUnits),
    busBytes: weighed(({ busBytes }) => busBytes),
    writeUnits: new Map([...keys].map((key) => [key, weighed(({ writeUnits }) => writeUnits.get(key) ?? 0)])),
  };
}

/** Of the shards of one key, only the hottest. */
function hottestOf(writeUnits: Cost['writeUnits']): [string, number][] {
  const coolestFirst = [...writeUnits].sort(([, a], [, b]) => a - b);
  const byStem = new Map(coolestFirst.map((entry) => [entry[0].replace(/#\d+$/, ''), entry]));
  return [...byStem.values()].sort(([, a], [, b]) => b - a).slice(0, HOTTEST_SHOWN);
}
