// Taking medians, and writing them as the cells of a table.
export const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];

/** Runs `measure` several times, one after another, and gives the median of each figure that it names. */
export async function medians(runs, measure) {
  const all = [];
  while (all.length < runs) all.push(await measure());
  return Object.fromEntries(Object.keys(all[0]).map((name) => [name, median(all.map((figures) => figures[name]))]));
}

const rounded = (value) => value.toLocaleString("en", { maximumFractionDigits: value < 10 ? 1 : 0 });
export const ms = (value) => `${rounded(value)} ms`;
export const mb = (value) => `${rounded(value)} MB`;

export const under = (limit, unit = ms) => ({ text: `under ${unit(limit)}`, met: (_, large) => large < limit });
export const atMostTimes = (n) => ({ text: `at most ${n}×`, met: (usual, large) => large <= usual * n });

export const growthHeading = (title, usual, large) => [title, usual, large, "Growth", "Target"];

/** A figure at the usual size and at a far larger one. */
export function growth(label, usual, large, target, unit = ms) {
  const verdict = target ? `${target.text}: ${target.met(usual, large) ? "met" : "**missed**"}` : "";
  return [label, unit(usual), unit(large), `${(large / usual).toFixed(1)}×`, verdict];
}
