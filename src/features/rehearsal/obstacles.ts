import type { Obstacle } from "../../core/events/changes.ts";
import type { Mounts } from "../../sandbox/bubblewrap.ts";
import { findSandboxDenials } from "../../sandbox/denials.ts";

const OBSTACLE_PATTERNS: [Obstacle["kind"], RegExp][] = [
  ["socket", /(listen|connect) EPERM|socket[^\n]{0,80}not permitted|\.sock[^\n]{0,80}not permitted/i],
  ["rename", /\bEXDEV\b|cross-device link/i],
  ["owner", /\bEOVERFLOW\b|value too large for defined data type/i],
];

/** What a rehearsal could not do that the real run could, going by its output. */
export function findObstacles(output: string, folder: string, mounts: Mounts, triedTheNetwork: boolean): Obstacle[] {
  const denials = findSandboxDenials(output, folder, mounts, { caches: mounts.caches });
  const met = (kind: string): boolean => denials.some((denial) => denial.kind === kind);
  const told = OBSTACLE_PATTERNS.filter(([kind, words]) => met(kind) || words.test(output.slice(-50_000)));
  const places = denials.flatMap((denial): Obstacle | [] => {
    if (denial.kind === "hidden" || denial.kind === "forbidden") return { kind: "hidden", path: denial.path };
    return denial.kind === "readOnly" || denial.kind === "protected" ? { kind: "write", path: denial.path } : [];
  });
  const offline = triedTheNetwork || met("network");
  return [...(offline ? [{ kind: "network" } as const] : []), ...told.map(([kind]) => ({ kind })), ...places];
}
