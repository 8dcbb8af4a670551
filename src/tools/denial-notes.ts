import type { SandboxDenial } from "../core/events/result.ts";
import { shortAddress } from "../sandbox/texts.ts";
import { withTilde } from "../util/paths.ts";

export const HOW_TO_LEAVE = "If the task needs that, repeat the call with outside_sandbox, and the user is asked.";

/** Tells the model what the sandbox blocked, and what it can do next. */
export function describeDenials(denials: SandboxDenial[]): string {
  const mayLeave = denials.some(({ kind }) => kind !== "forbidden" && kind !== "movedToTemp");
  const sentences = denials.map(describeDenial);
  return `[${(mayLeave ? [...sentences, HOW_TO_LEAVE] : sentences).join(" ")}]`;
}

export function describeDenial(denial: SandboxDenial): string {
  const path = "path" in denial && denial.path ? withTilde(denial.path) : "a path outside the workspace";
  switch (denial.kind) {
    case "host":
      return `The sandbox blocked ${shortAddress(denial.address)}.`;
    case "readOnly":
    case "protected":
      return `The sandbox blocked a write to ${path}.`;
    case "hidden":
      return path.startsWith("/tmp/") ? `The sandbox has its own /tmp, without ${path}.` : `The sandbox hides ${path}.`;
    case "forbidden":
      return `The user's settings forbid reading ${path}. Do not try another way.`;
    case "noCopy":
      return `${path} is read-only in the sandbox, because undo has no copy of it.`;
    case "movedToTemp":
      return `${path} is in the sandbox's private /tmp, which the user cannot see. Tell them that a copy is in ${withTilde(denial.to)}.`;
    case "setAside":
      return `Sandboxed commands may not create ${path}. It was renamed to ${withTilde(denial.to)}.`;
    case "socket":
      return "The sandbox cannot reach this machine's Unix sockets.";
    case "network":
      return "The sandbox has no network for a program that does not use HTTPS_PROXY.";
  }
}
