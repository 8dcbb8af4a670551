import { resolve } from "node:path";
import { compareText } from "../../util/text.ts";
import { type Change, readable } from "../change.ts";
import { gitFolderIn, valueIn } from "./ref-changes.ts";
import { askGit, idIn, idsIn, linesOf, messageIn, readRefs, STASH, targetOf } from "./refs.ts";

/**
 * One thing that an undo or a redo does to a repository. An item with only `from` is deleted, and one with only `to` is
 * recreated. The kinds "index", "config" and "merge" have neither.
 */
export interface GitEffect {
  kind: "head" | "branch" | "tag" | "ref" | "commit" | "stash" | "index" | "config" | "merge";
  /** A ref's short name, or a commit's short id and subject. */
  name: string;
  from?: string;
  to?: string;
}

const SHORT_ID_LENGTH = 7;
const MAX_COMMITS = 1000;
const ORDER: GitEffect["kind"][] = ["commit", "stash", "head", "branch", "tag", "ref", "merge", "index", "config"];
const FILES: Record<string, GitEffect["kind"]> = { "/index": "index", "/config": "config", "/MERGE_HEAD": "merge" };

/** Summarizes the effect of `changes` on one repository. The result is the same before and after they are applied. */
export function summarizeGit(changes: Change[], workspace: string): GitEffect[] {
  const refs = changes.filter(({ ref }) => ref).sort((a, b) => compareText(a.path, b.path));
  const commits = [...new Set(refs.map(gitFolderIn))].flatMap((folder) =>
    listCommits(
      resolve(workspace, readable(folder)),
      refs.filter((change) => gitFolderIn(change) === folder),
    ),
  );
  const files = new Set(changes.flatMap(({ path, git = "" }) => FILES[path.slice(git.length)] ?? []));
  const effects = [...commits, ...refs.flatMap(describeRef), ...[...files].map((kind) => ({ kind, name: "" }))];
  return effects.sort((a, b) => ORDER.indexOf(a.kind) - ORDER.indexOf(b.kind));
}

const shorten = (value?: string): string | undefined =>
  targetOf(value)?.replace("refs/heads/", "") ?? value?.slice(0, SHORT_ID_LENGTH);

function describeRef({ ref = "", before, after }: Change): GitEffect[] {
  const from = valueIn(before);
  const to = valueIn(after);
  if (ref === STASH) {
    const onlyIn = (one?: string, other?: string): string[] => linesOf(one).filter((entry) => !other?.includes(entry));
    const nameOf = (entry: string): string => `${shorten(idIn(entry))} ${messageIn(entry)}`;
    return [
      ...onlyIn(from, to).map((entry): GitEffect => ({ kind: "stash", name: nameOf(entry), from: STASH })),
      ...onlyIn(to, from).map((entry): GitEffect => ({ kind: "stash", name: nameOf(entry), to: STASH })),
    ];
  }
  let kind: GitEffect["kind"] = ref === "HEAD" ? "head" : "ref";
  if (ref.startsWith("refs/heads/")) kind = "branch";
  if (ref.startsWith("refs/tags/")) kind = "tag";
  return [{ kind, name: ref.replace(/^refs\/(heads|tags)\//, ""), from: shorten(from), to: shorten(to) }];
}

/** Lists the commits that the changes make unreachable, and those that they make reachable again. */
function listCommits(gitFolder: string, changes: Change[]): GitEffect[] {
  const moved = changes.filter(({ ref }) => ref !== STASH);
  const names = new Set([STASH, ...moved.map(({ ref }) => ref)]);
  const others = [...(readRefs(gitFolder) ?? [])].flatMap(([name, value]) => (names.has(name) ? [] : idsIn(value)));
  const before = moved.flatMap((change) => idsIn(valueIn(change.before)));
  const after = moved.flatMap((change) => idsIn(valueIn(change.after)));
  const list = (tips: string[], without: string[]): string[] => {
    if (tips.length === 0) return [];
    const input = [...tips, ...[...without, ...others].map((id) => `^${id}`), ""].join("\n");
    const args = [
      "rev-list",
      "--oneline",
      "--topo-order",
      `--max-count=${MAX_COMMITS}`,
      "--stdin",
      "--not",
      "--remotes",
    ];
    return askGit(gitFolder, args, input) ?? [];
  };
  return [
    ...list(before, after).map((name): GitEffect => ({ kind: "commit", name, from: idIn(name) })),
    ...list(after, before).map((name): GitEffect => ({ kind: "commit", name, to: idIn(name) })),
  ];
}
