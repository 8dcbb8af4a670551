import type { Judgement } from "../core/approval.ts";
import type { Effect } from "../core/tool.ts";
import { holdsCredentials } from "../util/credentials.ts";
import { findGlob, type PathGlob } from "../util/path-globs.ts";
import { folded, HERE, isInside, mayBeInside, type Platform, pathsOf, wayTo } from "../util/paths.ts";
import { isOnOtherShare, nameOpened } from "../util/windows-paths.ts";
import type { PolicyContext } from "./context.ts";

const PROTECTED_NAMES = [".git", ".reins", ".mcp.json"];

/**
 * Splits a path into names, each normalized so that all spellings that a file system may treat as equal are the same.
 */
function componentsOf(path: string, workspace: string, platform: Platform): string[] {
  const names = folded(wayTo(path, workspace, platform)).split("/");
  return platform === "win32" ? names.map(nameOpened) : names;
}

/** Returns a context that never accesses a Windows network share, unless the workspace or an added folder is on it. */
export function skipOtherShares(context: PolicyContext): PolicyContext {
  const { platform = HERE, workspace, addedFolders, realPath, entriesIn } = context;
  if (platform !== "win32") return context;
  const isAway = (path: string): boolean => isOnOtherShare(path, [workspace, ...addedFolders]);
  return {
    ...context,
    realPath: (path) => (isAway(path) ? path : realPath(path)),
    entriesIn: (folder) => (isAway(folder) ? [] : entriesIn(folder)),
  };
}

export const isInWorkspace = (
  path: string,
  { workspace, addedFolders, platform }: Pick<PolicyContext, "workspace" | "addedFolders" | "platform">,
): boolean => [workspace, ...addedFolders].some((folder) => isInside(path, folder, platform));

/** Returns the reason why a path needs approval even inside the workspace, if there is one. */
export function findPathGuard(
  path: string,
  {
    workspace,
    reinsHome,
    secret,
    platform = HERE,
  }: Pick<PolicyContext, "workspace" | "reinsHome" | "secret" | "platform">,
): "secret" | "protected" | undefined {
  const components = componentsOf(path, workspace, platform);
  if (holdsCredentials(components) || findGlob(secret, path)) return "secret";
  // Workspace copies are stored in Reins's home folder. Only the copy that is the current workspace is exempt from its
  // protection.
  const isCopy = isInside(workspace, pathsOf(platform).join(reinsHome, "copies"), platform);
  const isReinsOwn = mayBeInside(path, reinsHome, platform) && !(isCopy && isInside(path, workspace, platform));
  return isReinsOwn || components.some((part) => PROTECTED_NAMES.includes(part)) ? "protected" : undefined;
}

export function denyPath(setting: "secret" | "protect", { typed }: PathGlob): Judgement {
  return { action: "deny", reason: "denyRule", rules: [`${setting}:${typed}`] };
}

export function judgePath({ kind, path, named }: Extract<Effect, { path: string }>, context: PolicyContext): Judgement {
  const { mode, readable, settingsFiles, platform } = context;
  // Deny writing a forbidden file as well as reading it, because a diff or an error message would reveal the file's
  // content.
  const forbidden = findGlob(context.secret, path, named);
  if (forbidden) return denyPath("secret", forbidden);
  const fixed = kind === "write" ? findGlob(context.protect, path, named) : undefined;
  if (fixed) return denyPath("protect", fixed);
  const { only = [] } = context;
  if (kind === "write" && only.length > 0 && !findGlob(only, path))
    return { action: "deny", reason: "denyRule", rules: [`only:${only.map(({ typed }) => typed).join(", ")}`] };
  if (mode === "full") return { action: "allow", reason: "fullMode" };
  if (mode === "plan" && kind === "write") return { action: "deny", reason: "planMode" };
  const guard = findPathGuard(path, context) ?? findPathGuard(named, context);
  if (kind === "read" && guard !== "secret" && readable.some((folder) => isInside(path, folder, platform)))
    return { action: "allow", reason: "harmless" };
  if (guard) return { action: "ask", reason: guard };
  if (!isInWorkspace(path, context)) return { action: "ask", reason: "outside" };
  if (kind === "write" && settingsFiles.some((file) => mayBeInside(path, file, platform)))
    return { action: "ask", reason: "protected" };
  return kind === "write" && mode === "review"
    ? { action: "ask", reason: "reviewMode" }
    : { action: "allow", reason: "workspace" };
}
