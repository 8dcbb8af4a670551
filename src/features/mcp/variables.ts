import { homedir } from "node:os";
import { basename, sep } from "node:path";

const VARIABLE = /\$\{(?:(?:env:)?(\w+|\/)|input:([^}]+?))(?::-([^}]*))?\}/g;

/**
 * Fills in `${NAME}` and `${NAME:-default}`, and the forms of VS Code and Cursor. What VS Code would ask for as
 * `${input:api-key}` comes from the variable `API_KEY`. A name that has no value becomes empty, and is in `missing`.
 */
export function fillVariables(
  entry: unknown,
  env: NodeJS.ProcessEnv,
  workspace: string,
): { filled: unknown; missing: string[]; used: Record<string, string> } {
  const values: NodeJS.ProcessEnv = {
    workspaceFolder: workspace,
    workspaceFolderBasename: basename(workspace),
    userHome: homedir(),
    pathSeparator: sep,
    "/": sep,
  };
  const missing = new Set<string>();
  const used: Record<string, string> = {};
  const lookUp = (_: string, plain: string | undefined, input = "", fallback?: string): string => {
    const name = plain ?? input.replace(/\W/g, "_").toUpperCase();
    const value = env[name] ?? values[name] ?? fallback;
    if (value === undefined) missing.add(name);
    else used[name] = value;
    return value ?? "";
  };
  const fill = (_: string, value: unknown): unknown =>
    typeof value === "string" ? value.replace(VARIABLE, lookUp) : value;
  const filled: unknown = JSON.parse(JSON.stringify(entry), fill);
  return { filled, missing: [...missing], used };
}
