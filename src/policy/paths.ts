import { basename, relative, sep } from "node:path";
import { isEnvFile, isInside } from "../core/paths.ts";
import type { Effect, Judgement } from "../core/tool.ts";
import type { PolicyContext } from "./context.ts";

const SECRET_NAMES =
  /^(id_(rsa|dsa|ecdsa|ed25519)(?!.*\.pub$).*|.*\.(pem|key|p12|pfx|ppk|jks|keystore)|\.(netrc|npmrc|pypirc|pgpass|git-credentials)|\.?credentials(\.(json|toml|ya?ml))?|secrets\.(json|toml|ya?ml)|service[-_]account.*\.json)$/i;
const SECRET_FOLDERS = [".ssh", ".gnupg", ".aws", ".azure", ".kube"];
const PROTECTED_NAMES = [".git", ".reins", ".mcp.json"];

/** Letter case is ignored, as some file systems ignore it. */
const componentsOf = (path: string, workspace: string): string[] => relative(workspace, path).toLowerCase().split(sep);

/** Why a path needs consent wherever it lies, if it does. */
export function guardOn(
  path: string,
  { workspace, reinsHome }: Pick<PolicyContext, "workspace" | "reinsHome">,
): "secret" | "protected" | undefined {
  const components = componentsOf(path, workspace);
  const name = basename(path);
  const secret = isEnvFile(name) || SECRET_NAMES.test(name) || components.some((part) => SECRET_FOLDERS.includes(part));
  if (secret && path !== workspace) return "secret";
  return isInside(path, reinsHome) || components.some((part) => PROTECTED_NAMES.includes(part))
    ? "protected"
    : undefined;
}

export function judgePath({ kind, path, named }: Extract<Effect, { path: string }>, context: PolicyContext): Judgement {
  const { mode, workspace, readable, settingsFiles } = context;
  if (mode === "full") return { action: "allow", reason: "fullMode" };
  if (mode === "plan" && kind === "write") return { action: "deny", reason: "planMode" };
  const guard = guardOn(path, context) ?? guardOn(named, context);
  if (kind === "read" && guard !== "secret" && readable.some((folder) => isInside(path, folder)))
    return { action: "allow", reason: "harmless" };
  if (guard) return { action: "ask", reason: guard };
  if (!isInside(path, workspace)) return { action: "ask", reason: "outside" };
  if (kind === "write" && settingsFiles.includes(path)) return { action: "ask", reason: "protected" };
  return kind === "write" && mode === "review"
    ? { action: "ask", reason: "reviewMode" }
    : { action: "allow", reason: "workspace" };
}
