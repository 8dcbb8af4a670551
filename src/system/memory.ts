import { runInNewContext } from "node:vm";

/** V8 lets large dead strings pile up to several times the live ones. This frees them now, in some tens of milliseconds. */
export function collectGarbage(): void {
  // Loaded here, as few runs need it and it is slow to load.
  const { setFlagsFromString }: typeof import("node:v8") = require("node:v8");
  setFlagsFromString("--expose-gc");
  (runInNewContext("gc") as () => void)();
}
