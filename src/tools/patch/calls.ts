import type { JsonObject } from "../../util/text.ts";
import { isObject, lookUp } from "../../util/text.ts";

const PROGRAM = "apply_?patch";
const FOLDER = String.raw`(?:cd +(?<folder>'[^']*'|"[^"$\x60]*"|[\w./@+-]+) *(?:&&|;|\n)\s*)?`;
const MARK = String.raw`<<-? *['"\\]?(?<mark>\w+)['"]?`;
const BODY = String.raw`[ \t]*\r?\n(?<patch>.*)\n[ \t]*\k<mark>`;
const SHELL_FORMS = [
  `${PROGRAM} *${MARK}${BODY}`,
  String.raw`cat *${MARK} *\| *${PROGRAM}${BODY}`,
  `${PROGRAM} +'(?<single>.*)'`,
  `${PROGRAM} +"(?<double>.*)"`,
].map((form) => new RegExp(`^${FOLDER}${form}$`, "s"));
const AMONG_COMMANDS = new RegExp(String.raw`(^|[;&|\n]) *${PROGRAM}\b`);
const OPERATIONS: Record<string, string> = { create_file: "Add", update_file: "Update", delete_file: "Delete" };

/** The paths in a patch's headers. */
function listPatchedPaths(patch: string): string[] {
  return [...patch.matchAll(/^\*{3} *(?:\w+ File|Move to) *:(.*)/gim)].map(([, path = ""]) => path.trim());
}

/**
 * Converts an `apply_patch` call to `edit_file` arguments. Unknown arguments are kept, so that argument validation
 * reports them.
 */
export function readPatchCall(args: JsonObject): JsonObject {
  const { operation, input, patch, patchText, patch_text: text, diff, workdir, cwd = workdir, ...rest } = args;
  if (isObject(operation)) return readPatchCall({ ...rest, ...operation, cwd });
  const { type, path, ...others } = rest;
  const action = lookUp(OPERATIONS, String(type));
  const body = String(input ?? patch ?? patchText ?? text ?? diff ?? "");
  const isBare = typeof path === "string" && !/^\s*\*{3} *Begin Patch/im.test(body);
  const whole = isBare ? `*** Begin Patch\n*** ${action ?? "Update"} File: ${path}\n${body}\n*** End Patch` : body;
  return { ...others, ...editArguments(whole, cwd) };
}

/** The arguments of `edit_file` for a command that runs `apply_patch`. Undefined for any other command. */
export function readPatchCommand({ command, cwd }: JsonObject): JsonObject | undefined {
  const begin = typeof command === "string" ? command.indexOf("*** Begin Patch") : -1;
  if (typeof command !== "string" || begin < 0) return undefined;
  for (const form of SHELL_FORMS) {
    const { folder, patch, single, double } = form.exec(command.trim())?.groups ?? {};
    const text = patch ?? single?.replace(/'\\''|'"'"'/g, "'") ?? double?.replace(/\\(["\\$`])/g, "$1");
    if (text !== undefined) return editArguments(text, joinFolders(cwd, folder?.replace(/^['"]|['"]$/g, "")));
  }
  // There is no real `apply_patch` program. Pass the command to the parser, which explains that the patch needs its own
  // call.
  const start = command.slice(0, begin);
  const isQuoted = /<<.*\n.*apply_?patch/s.test(start);
  return AMONG_COMMANDS.test(start) && !isQuoted ? editArguments(command, cwd) : undefined;
}

function joinFolders(outer: unknown, inner?: string): unknown {
  if (!inner) return outer;
  return outer && !/^([/~]|[a-z]:)/i.test(inner) ? `${outer}/${inner}` : inner;
}

function editArguments(patch: string, cwd: unknown): JsonObject {
  return { path: listPatchedPaths(patch).join(", "), patch, cwd: cwd || undefined };
}
