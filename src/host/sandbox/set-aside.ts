import { lstatSync, readFileSync, renameSync } from "node:fs";
import { join } from "node:path";
import type { Wall } from "../../core/events.ts";
import { tolerate, UNREACHABLE } from "../errors.ts";
import { namesIn } from "../paths.ts";
import { SETTINGS } from "./layout.ts";

/** The lines that `git init`, `git clone` and a first `git config` write. None of them makes git run anything. */
const PLAIN_GIT_SETTING =
  /^\s*(\[(core|user|extensions|(remote|branch) "[^"]*")\]|(repositoryformatversion|filemode|bare|logallrefupdates|ignorecase|precomposeunicode|symlinks|objectformat|refstorage|name|email|fetch|remote|merge) = .*|url = (?!\w+::).*|)\s*$/;

const exists = (path: string): boolean => tolerate(UNREACHABLE, () => lstatSync(path)) !== undefined;

/**
 * What does not exist cannot be made read-only without leaving something in its place. So it is looked for afterwards:
 * the returned function renames what a command has made there, if it could run or steer something later.
 */
export function watchForSettings(roots: string[]): () => Wall[] {
  const absent = (names: string[]): string[] =>
    roots.flatMap((root) => names.map((name) => join(root, name))).filter((path) => !exists(path));
  const settings = absent(SETTINGS);
  const gitFolders = absent([".git"]);
  return () => [...settings, ...gitFolders.flatMap(controlsMadeIn)].filter(exists).map(setAside);
}

function controlsMadeIn(git: string): string[] {
  if (!tolerate(UNREACHABLE, () => lstatSync(git).isDirectory())) return [git];
  const config = tolerate([...UNREACHABLE, "EISDIR"], () => readFileSync(join(git, "config"), "utf8")) ?? "";
  const hasHooks = namesIn(join(git, "hooks")).some((name) => !name.endsWith(".sample"));
  const isPlain = config.split("\n").every((line) => PLAIN_GIT_SETTING.test(line));
  return ["commondir", ...(hasHooks ? ["hooks"] : []), ...(isPlain ? [] : ["config"])].map((name) => join(git, name));
}

function setAside(path: string): Wall {
  let to = `${path}.from-sandbox`;
  for (let n = 2; exists(to); n++) to = `${path}.from-sandbox-${n}`;
  renameSync(path, to);
  return { kind: "setAside", path, to };
}
