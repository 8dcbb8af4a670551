import type { Seen } from "./events.ts";

const MOST_PARTS = 200;

/** Adds to what the model knows of a file. The parts that it has read of one version add up. */
export function noteSeen(known: Map<string, Seen>, seen: Seen): void {
  const earlier = known.get(seen.path);
  if (earlier?.stamp !== seen.stamp || !seen.parts) known.set(seen.path, seen);
  else if (earlier.parts)
    known.set(seen.path, { ...seen, parts: [...earlier.parts, ...seen.parts].slice(-MOST_PARTS) });
}
