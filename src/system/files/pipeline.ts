import { readlinkSync } from "node:fs";
import { tolerate, UNREACHABLE } from "../errors.ts";
import { namesIn } from "./paths.ts";

const targetOf = (link: string): string | undefined => tolerate([...UNREACHABLE, "ESRCH"], () => readlinkSync(link));

/**
 * Whether standard input is another program's output, as in `make | reins -p`. A caller that has merely left the pipe
 * open holds it under another descriptor. Only Linux can tell the two apart.
 */
export function isFedByProgram(): boolean {
  const input = targetOf("/proc/self/fd/0");
  if (!input?.startsWith("pipe:")) return false;
  return namesIn("/proc").some((name) => /^\d+$/.test(name) && targetOf(`/proc/${name}/fd/1`) === input);
}
