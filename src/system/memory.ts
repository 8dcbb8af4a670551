import { runInNewContext } from "node:vm";

/**
 * Runs the garbage collector, which takes some tens of milliseconds. V8 otherwise lets large unused strings grow to
 * several times the live data.
 */
export function collectGarbage(): void {
  // Load `node:v8` only here, because few runs need it and it is slow to load.
  const { setFlagsFromString }: typeof import("node:v8") = require("node:v8");
  setFlagsFromString("--expose-gc");
  const collect: () => void = runInNewContext("gc");
  // Reset the flag, because the code caches are valid only under the flags that Reins starts with.
  setFlagsFromString("--no-expose-gc");
  collect();
}
