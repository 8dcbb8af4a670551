import { join } from "node:path";
import type { CheckScope } from "../../../core/events/receipt.ts";
import { parseCommandLine } from "../../../policy/command-line.ts";
import { tolerate, UNREACHABLE } from "../../../system/errors.ts";
import { readTextFile } from "../../../system/files/files.ts";
import { isObject, lookUp, tryJson } from "../../../util/text.ts";
import { type CheckSite, passesFailureOn } from "./find.ts";
import { recognizeCheck } from "./programs.ts";
import { scopeOf } from "./scope.ts";

export interface Resolved extends Pick<CheckSite, "needsSummary" | "hidesStatus"> {
  scopes: CheckScope[];
  /** The script does not exist, or only prints something. */
  checksNothing?: boolean;
}

const MAX_SCRIPT_DEPTH = 4;
const OTHER_PACKAGE = /^(-[wCFr]|--(prefix|cwd|dir|filter|workspaces?|recursive))(=|$)/;

export function readScripts(folder: string): Record<string, unknown> | undefined {
  const manifest = tryJson(
    tolerate([...UNREACHABLE, "EISDIR"], () => readTextFile(join(folder, "package.json"))) ?? "",
  );
  if (!isObject(manifest)) return undefined;
  return isObject(manifest.scripts) ? manifest.scripts : {};
}

type Call = Pick<CheckSite, "program" | "args" | "variables" | "script" | "needsSummary" | "hidesStatus">;

/** Finds out what a script in `package.json` runs, because `npm test` itself may check nothing. */
export function resolveScript(call: Call, folder: string, depth = 0): Resolved {
  const { script, args, variables, needsSummary, hidesStatus } = call;
  const own = { needsSummary, hidesStatus, scopes: [scopeOf(call, variables)] };
  if (!script || depth === MAX_SCRIPT_DEPTH || args.some((arg) => OTHER_PACKAGE.test(arg))) return own;
  const scripts = readScripts(folder);
  if (!scripts) return own;
  const body = lookUp(scripts, script);
  if (typeof body !== "string") return { ...own, checksNothing: true };

  const { commands } = parseCommandLine(body);
  const inner = commands.map(({ words, assignments }, i) => {
    const found = recognizeCheck(i === commands.length - 1 ? [...words, ...args] : words);
    return found && resolveScript({ ...found, variables: [...variables, ...assignments] }, folder, depth + 1);
  });
  const known = inner.filter((each) => each !== undefined);
  const isIdle = (i: number): boolean =>
    inner[i]?.checksNothing ?? /^(echo|printf|true|:|exit)$/.test(commands[i]?.words[0] ?? "");
  const passesOn = passesFailureOn(body);
  const scopes = passesOn ? known.flatMap((each) => each.scopes) : [];
  return {
    needsSummary: known.some((each) => each.needsSummary),
    hidesStatus: hidesStatus || !passesOn || known.some((each) => each.hidesStatus),
    checksNothing: commands.every((_, i) => isIdle(i)),
    scopes: scopes.length > 0 && known.length === inner.length ? scopes : [...own.scopes, ...scopes],
  };
}
