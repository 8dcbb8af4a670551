import { setFlagsFromString } from "node:v8";

// V8's defaults suit a busy server. Reins mostly waits, and runs most of its code a few hundred times.

/** Stops the space for new objects from growing. It saves 10 to 40 MB, and makes the heaviest steps up to a fifth slower. */
const SMALL_HEAP = [
  "--semi-space-growth-factor=1",
  // A space this small is collected in less time than it takes to wake another thread.
  "--no-parallel-scavenge",
  // Collects old objects once they have grown by this much. It saves about 10 MB in a large repository.
  "--heap-growing-percent=40",
];
/** These make code run ten times as long before it is optimized, because optimizing costs more than it saves until then. */
const LATE_OPTIMIZING = [
  "--invocation-count-for-maglev=4000",
  "--invocation-count-for-maglev-osr=1000",
  "--invocation-count-for-turbofan=30000",
  "--invocation-count-for-osr=5000",
];

/** V8 prints an error for a flag that it does not know, so a version of Node that is not listed keeps its defaults. */
const FLAGS_BY_NODE: Record<number, string[]> = {
  20: SMALL_HEAP,
  22: [...SMALL_HEAP, ...LATE_OPTIMIZING],
  24: [...SMALL_HEAP, ...LATE_OPTIMIZING],
};

/** Call this before any script is loaded, because a code cache is valid only under the flags that it was made with. */
export function setEngineFlags(willChat: boolean): void {
  // For the same reason, Node's own modules load more slowly afterwards, so those that the run will need are loaded now.
  require("node:net");
  require("node:worker_threads");
  if (willChat) require("node:http");
  for (const flag of FLAGS_BY_NODE[Number.parseInt(process.versions.node, 10)] ?? []) setFlagsFromString(flag);
}
