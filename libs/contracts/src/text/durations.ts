const UNIT_SECONDS: readonly [RegExp, number][] = [
  [/^s(ec(ond)?s?)?$/, 1],
  [/^m(in(ute)?s?)?$/, 60],
  [/^h((ou)?rs?)?$/, 3_600],
  [/^d(ays?)?$/, 86_400],
  [/^w(eeks?)?$/, 604_800],
];

const PART = /(\d{1,9}(?:\.\d{1,9})?)([a-z]+)/g;

/** Before its `T`, an ISO duration's `M` means months, which have no fixed length. */
const ISO_FORM = /^p((?:\d+[wd])*)(?:t((?:[\d.]+[hms])+))?$/;

/** Reads `26h`, `1d 12h`, `90 minutes` or ISO 8601's `PT26H`, as seconds. */
export function parseDuration(input: string): number | undefined {
  if (input.length > 50) return undefined;
  const text = input.toLowerCase().replace(/\s/g, '').replace(ISO_FORM, '$1$2');
  if (!text || text.replace(PART, '')) return undefined;
  let seconds = 0;
  for (const [, amount, unit = ''] of text.matchAll(PART)) {
    seconds += Number(amount) * (UNIT_SECONDS.find(([spelling]) => spelling.test(unit))?.[1] ?? NaN);
  }
  return Number.isNaN(seconds) ? undefined : Math.round(seconds);
}

const UNITS = [
  ['d', 86_400],
  ['h', 3_600],
  ['min', 60],
  ['s', 1],
] as const;

/** Formats a duration in its two largest units, such as `1 d 2 h`. */
export function describeDuration(seconds: number): string {
  const largest = UNITS.findIndex(([, length]) => seconds >= length);
  let rest = seconds;
  const parts = UNITS.slice(largest, largest + 2).flatMap(([unit, length]) => {
    const count = Math.floor(rest / length);
    rest -= count * length;
    return count > 0 ? `${count} ${unit}` : [];
  });
  return parts.join(' ') || '0 s';
}
