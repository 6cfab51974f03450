export interface Figure {
  what: string;
  unit: string;
  value: number;
  /** From the same run. */
  baseline?: { name: string; value: number };
  /** A ratio to the baseline, unless there is none or it is `absolute`. */
  target?: ({ most: number } | { least: number }) & { absolute?: true };
}

export function median(values: number[]): number {
  return values.toSorted((a, b) => a - b)[values.length >> 1] as number;
}

export async function milliseconds(work: () => unknown): Promise<number> {
  const began = performance.now();
  await work();
  return performance.now() - began;
}

/** A measurement, and its baseline from just before or after it. */
export type Pair = [value: number, baseline: number];

/** The pair with the median ratio. A shared host's speed drifts, so the medians of the two may be of different moments. */
export function typical(pairs: readonly Pair[]): Pair {
  return pairs.toSorted((a, b) => a[0] / a[1] - b[0] / b[1])[pairs.length >> 1] as Pair;
}

/** Takes two measurements in turn, so that a busy moment costs both. */
export async function inTurn(runs: number, a: () => Promise<number>, b: () => Promise<number>): Promise<Pair> {
  const pairs: Pair[] = [];
  for (let run = 0; run < runs; run++) pairs.push([await a(), await b()]);
  return typical(pairs);
}

function shown(value: number): string {
  return value.toLocaleString('en', { maximumSignificantDigits: 3 });
}

export function printHeading(): void {
  console.log('| What | Measured | Baseline | Ratio | Target |\n|---|---|---|---|---|');
}

/** One row of a Markdown table. */
export function print({ what, unit, value, baseline, target }: Figure): void {
  const ratio = baseline && value / baseline.value;
  const [judged, suffix] = ratio === undefined || target?.absolute ? [value, ` ${unit}`] : [ratio, '×'];
  const bound = target && ('most' in target ? `at most ${shown(target.most)}` : `at least ${shown(target.least)}`);
  const met = !target || ('most' in target ? judged <= target.most : judged >= target.least);
  const cells = [
    what,
    `${shown(value)} ${unit}`,
    baseline ? `${shown(baseline.value)} ${unit}, ${baseline.name}` : '',
    ratio === undefined ? '' : `${shown(ratio)}×`,
    bound ? `${bound}${suffix}${met ? '' : ': **missed**'}` : '',
  ];
  console.log(`| ${cells.join(' | ')} |`);
}
