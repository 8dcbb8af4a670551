import { existsSync, lstatSync, rmdirSync, unlinkSync } from "node:fs";
import { dirname } from "node:path";
import type { Action, ActionPart, Outcome, ResolvedPath } from "../../core/tool.ts";
import { MISSING, tolerate } from "../../system/errors.ts";
import { create, overwrite } from "../../system/files/write-bytes.ts";
import { resolveTyped } from "../../system/platform.ts";
import { isBinary } from "../../util/binary.ts";
import { shortPath } from "../../util/paths.ts";
import type { JsonObject } from "../../util/text.ts";
import { messageOf } from "../../util/text.ts";
import { resolveToolPath, type ToolContext } from "../context.ts";
import { checkNotCopied } from "../copied-text.ts";
import { decodeForEdit } from "../editable-text.ts";
import { missing } from "../path-errors.ts";
import { checkUnchanged, type Planned, planRewrite, type Rewrite, type Target, writePlanned } from "../rewrite.ts";
import { knownAfterEdit } from "../unseen-file.ts";
import { planWrite } from "../write-file.ts";
import { applyHunks, sideOf } from "./hunks.ts";
import { type FilePatch, type Hunk, PatchError, parsePatch } from "./parse.ts";

const MAX_FILES = 200;

export interface PatchOptions {
  /** The folder that the patch's paths are relative to. */
  cwd?: string;
  encoding?: string;
  literal?: boolean;
}

/** What a patch does to one path. Moving a file takes two steps: a write and a delete. */
interface FileStep extends Pick<ActionPart, "tool" | "args" | "change"> {
  place: ResolvedPath;
  plan(): Promise<Planned>;
}

/** Builds one action for a patch. Permission is checked for each file. Either all of them are written, or none. */
export function patching(text: string, options: PatchOptions, context: ToolContext): Action {
  const files = mergeRewrites(parsePatch(text));
  if (files.length > MAX_FILES) throw new PatchError(`one patch takes at most ${MAX_FILES} files.`);
  const steps = files.flatMap((file) => stepsFor(file, options, context));
  const paths = steps.map(({ place }) => place.path);
  const twice = paths.find((path, index) => paths.indexOf(path) < index);
  if (twice)
    throw new PatchError(
      `the patch names ${shortPath(twice, context.workspace)} twice. Put all its hunks under one header.`,
    );

  const parts = steps.map(
    ({ place, plan, ...part }): ActionPart => ({
      ...part,
      effect: { kind: "write", ...place },
      preview: async () => (await plan()).diff,
    }),
  );
  return {
    effect: (parts[0] as ActionPart).effect,
    parts,
    async run() {
      const planned: Planned[] = [];
      for (const step of steps) planned.push(await step.plan());
      return writeAll(steps, planned, context);
    },
  };
}

/**
 * Merges adjacent parts of a patch for the same file. Models replace a file by deleting and adding it, and may
 * repeat a file's header for each hunk.
 */
function mergeRewrites(files: FilePatch[]): FilePatch[] {
  const merged: FilePatch[] = [];
  for (const file of files) {
    const last = merged.at(-1);
    if (last?.path !== file.path) merged.push(file);
    else if (last.action === "delete" && file.action === "add") merged.splice(-1, 1, file);
    else if (last.action === "update" && file.action === "update" && !file.moveTo) last.hunks.push(...file.hunks);
    else merged.push(file);
  }
  return merged;
}

function stepsFor(file: FilePatch, options: PatchOptions, context: ToolContext): FileStep[] {
  const { cwd, literal } = options;
  const step = (
    given: string,
    change: FileStep["change"],
    args: JsonObject,
    plan: (target: Target) => Promise<Rewrite>,
  ): FileStep => {
    const path = cwd ? resolveTyped(resolveTyped(context.workspace, cwd), given) : given;
    const place = resolveToolPath(context, path);
    // The user approves one diff, so each file is planned only once.
    let planned: Promise<Planned> | undefined;
    return {
      place,
      change,
      tool: change === "added" ? "write_file" : "edit_file",
      args: { path, ...args },
      plan() {
        planned ??= planRewrite(context, path, place, plan).catch(sayNothingChanged);
        return planned;
      },
    };
  };
  if (file.action === "add") {
    const { content } = file;
    return [step(file.path, "added", { content }, (target) => planWrite(target, content, literal, context))];
  }
  if (file.action === "delete")
    return [step(file.path, "removed", { delete: true }, (target) => planRemoval(target, false, context))];

  const { hunks, moveTo } = file;
  const edits = hunks.map((hunk) => ({
    old_text: sideOf(hunk, "-").join("\n"),
    new_text: sideOf(hunk, "+").join("\n"),
  }));
  if (!moveTo || moveTo === file.path)
    return [step(file.path, "changed", { edits }, (target) => planUpdate(target, hunks, options, context))];
  const source = step(file.path, "removed", { delete: true }, (target) => planRemoval(target, true, context));
  const planMove = async ({ existing, name }: Target): Promise<Rewrite> => {
    if (existing) throw new PatchError(`${name} already exists, so no file can be moved there.`);
    const from = await source.plan();
    const report = `Moved ${from.name} to ${name}.`;
    const bytes = from.existing?.bytes ?? Buffer.alloc(0);
    const mode = from.existing?.mode;
    if (hunks.length === 0) return { before: "", after: "", bytes, report, mode };
    return { ...(await planUpdate(from, hunks, options, context)), report, mode };
  };
  return [source, step(moveTo, "added", { edits, moved_from: source.args.path }, planMove)];
}

function sayNothingChanged(error: unknown): never {
  if (error instanceof Error) error.message = `no file was changed: ${error.message}`;
  throw error;
}

async function planUpdate(
  target: Target,
  hunks: Hunk[],
  options: PatchOptions,
  context: ToolContext,
): Promise<Rewrite> {
  const { existing, name, place } = target;
  if (!existing) throw missing(place, context);
  const { text: before, encode } = await decodeForEdit(existing.bytes, name, options.encoding);
  const after = applyHunks(before, hunks, name);
  const side = (sign: "+" | "-"): string => hunks.flatMap((hunk) => sideOf(hunk, sign)).join("\n");
  if (!options.literal) checkNotCopied({ file: before, old: side("-"), fresh: side("+"), line: 1 });
  const known = knownAfterEdit(before, after, target, context);
  return { before, after, bytes: encode(after), report: `Edited ${name}.`, known };
}

async function planRemoval(
  { existing, name, place }: Target,
  isMoved: boolean,
  context: ToolContext,
): Promise<Rewrite> {
  if (!existing) throw missing(place, context);
  // Refuse to delete through a symlink. `place.path` is the link's target, which the model did not mean to remove.
  if (lstatSync(place.named).isSymbolicLink())
    throw new PatchError(`${name} is reached through a symbolic link. Remove or move the link with run_command.`);
  const isText = !isMoved && !isBinary(existing.bytes);
  const report = isMoved ? "" : `Deleted ${name}.`;
  return { before: isText ? existing.bytes.toString() : "", after: "", bytes: Buffer.alloc(0), report };
}

function writeAll(steps: FileStep[], planned: Planned[], context: ToolContext): Outcome {
  for (const each of planned) checkUnchanged(each, context);
  const removed = planned.filter((_, index) => steps[index]?.change === "removed");
  const written = planned.filter((each) => !removed.includes(each));
  const newFolders = written.flatMap(({ place }) => listMissingFolders(place.path));
  const done: Planned[] = [];
  const outcomes: Outcome[] = [];
  try {
    // Removals come last, so that no content is lost if Reins is killed in between.
    for (const each of written) {
      outcomes.push(writePlanned(each, context));
      done.push(each);
    }
    for (const each of removed) {
      unlinkSync(each.place.path);
      done.push(each);
    }
  } catch (error) {
    throw new Error(`${messageOf(error)}\n${rollBack(done, newFolders)}`);
  }
  const [seen, ...alsoSeen] = outcomes.flatMap((outcome) => outcome.seen ?? []);
  return {
    text: planned.flatMap(({ report }) => report || []).join("\n"),
    diff: planned.map(({ diff }) => diff).join(""),
    seen,
    alsoSeen: alsoSeen.length > 0 ? alsoSeen : undefined,
  };
}

function listMissingFolders(path: string): string[] {
  const folder = dirname(path);
  return existsSync(folder) ? [] : [folder, ...listMissingFolders(folder)];
}

/** Restores the files that were written before a failure, and returns a report for the model. */
function rollBack(done: Planned[], newFolders: string[]): string {
  const stuck: string[] = [];
  for (const { place, existing, name } of done.toReversed()) {
    try {
      if (!existing) unlinkSync(place.path);
      else if (existsSync(place.path)) overwrite(place.path, existing.bytes);
      else create(place.path, existing.bytes, existing.mode);
    } catch (error) {
      stuck.push(`${name} (${messageOf(error)})`);
    }
  }
  for (const folder of newFolders.toSorted((a, b) => b.length - a.length))
    tolerate([...MISSING, "ENOTEMPTY"], () => rmdirSync(folder));
  if (stuck.length === 0) return "No file was changed.";
  return `These files could not be put back, and hold the patch: ${stuck.join(", ")}. Tell the user, who can run /undo.`;
}
