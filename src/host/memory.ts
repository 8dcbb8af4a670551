import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";

/** V8 lets large dead strings pile up to several times the live ones. This frees them now, in some tens of milliseconds. */
export function collectGarbage(): void {
  setFlagsFromString("--expose-gc");
  (runInNewContext("gc") as () => void)();
}
