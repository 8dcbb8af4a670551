const DEFAULTS = { percent: 33, whileInspecting: 48, widest: 80 };
const PERCENT = { least: 15, most: 70, step: 5 };
const NARROWEST_TRACE = 30;

/** On a terminal with fewer columns than this, the trace is shown as a few rows under the chat. */
export const WIDE_FROM = 100;

interface Split {
  /** The trace pane's share of the width. Absent until the user moves the divider. */
  tracePercent?: number;
}

export function traceColumns({ tracePercent }: Split, columns: number, inspecting: boolean): number {
  const share = (percent: number): number => Math.max(NARROWEST_TRACE, Math.round((columns * percent) / 100));
  if (tracePercent !== undefined) return share(tracePercent);
  return Math.min(DEFAULTS.widest, share(inspecting ? DEFAULTS.whileInspecting : DEFAULTS.percent));
}

export function moveSplit(split: Split, steps: number): void {
  const percent = (split.tracePercent ?? DEFAULTS.percent) + steps * PERCENT.step;
  split.tracePercent = Math.max(PERCENT.least, Math.min(percent, PERCENT.most));
}
