import { relative, sep } from "node:path";
import { holdsCredentials } from "../core/credentials.ts";
import { isInside } from "../core/paths.ts";
import type { Effect, Judgement } from "../core/tool.ts";
import type { PolicyContext } from "./context.ts";

const PROTECTED_NAMES = [".git", ".reins", ".mcp.json"];

/** Letter case is ignored, as some file systems ignore it. */
const componentsOf = (path: string, workspace: string): string[] => relative(workspace, path).toLowerCase().split(sep);

export const isInWorkspace = (
  path: string,
  { workspace, addedFolders }: Pick<PolicyContext, "workspace" | "addedFolders">,
): boolean => [workspace, ...addedFolders].some((folder) => isInside(path, folder));

/** Why a path needs consent wherever it lies, if it does. */
export function guardOn(
  path: string,
  { workspace, reinsHome }: Pick<PolicyContext, "workspace" | "reinsHome">,
): "secret" | "protected" | undefined {
  const components = componentsOf(path, workspace);
  if (holdsCredentials(components)) return "secret";
  return isInside(path, reinsHome) || components.some((part) => PROTECTED_NAMES.includes(part))
    ? "protected"
    : undefined;
}

export function judgePath({ kind, path, named }: Extract<Effect, { path: string }>, context: PolicyContext): Judgement {
  const { mode, readable, settingsFiles } = context;
  if (mode === "full") return { action: "allow", reason: "fullMode" };
  if (mode === "plan" && kind === "write") return { action: "deny", reason: "planMode" };
  const guard = guardOn(path, context) ?? guardOn(named, context);
  if (kind === "read" && guard !== "secret" && readable.some((folder) => isInside(path, folder)))
    return { action: "allow", reason: "harmless" };
  if (guard) return { action: "ask", reason: guard };
  if (!isInWorkspace(path, context)) return { action: "ask", reason: "outside" };
  if (kind === "write" && settingsFiles.includes(path)) return { action: "ask", reason: "protected" };
  return kind === "write" && mode === "review"
    ? { action: "ask", reason: "reviewMode" }
    : { action: "allow", reason: "workspace" };
}
