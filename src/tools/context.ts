import type { PlanStep } from "../core/events.ts";
import type { Asker } from "../core/question.ts";
import type { SeenFiles } from "../core/seen.ts";
import type { Action, CallRun, Outcome, ResolvedPath, ResultLimit, Tool } from "../core/tool.ts";
import type { Jobs } from "../sandbox/jobs.ts";
import type { Starter } from "../sandbox/shell.ts";
import { resolveInCopy } from "../system/files/copy-folders.ts";
import { asSaved } from "../system/files/paths.ts";
import { PLATFORM, resolveTyped } from "../system/platform.ts";
import type { Processes } from "../system/processes/processes.ts";
import { type CopyPlace, toCopy } from "../util/copy-paths.ts";
import type { JsonObject } from "../util/text.ts";
import { findPathProblem } from "../util/windows-paths.ts";

/** What the built-in tools work with, in one conversation. */
export interface ToolContext {
  workspace: string;
  /** Present if the workspace is a copy. A path in the original then refers to the same path in the copy. */
  copy?: CopyPlace;
  /**
   * The other folders that the user has added. On Windows, only network shares that hold these folders are accessed.
   */
  otherFolders?(): string[];
  shell: Starter;
  jobs: Jobs;
  processes: Processes;
  seen: Pick<SeenFiles, "get">;
  /** Whether the model has been sent exactly this text, other than by `read_file`. */
  wasShown(text: string): boolean;
  /** What the model had been sent, or had written itself, before its newest reply. */
  listKnown(): string[];
  /**
   * Whether a file may be shown to the model without a `read_file` call, which the user or a hook might have denied.
   */
  mayShow(place: ResolvedPath): boolean;
  resultLimit(): ResultLimit;
  /** Whether the model is too small to count lines, so that each line needs its number. */
  isSmallModel(): boolean;
  /** Whether reading a file needs the user's approval. A search must skip such files. */
  isPrivate(path: string): boolean;
  holdsSecret(text: string): boolean;
  setPlan(steps: PlanStep[]): void;
  ask?: Asker;
  /** Runs a subagent and returns its answer. Absent for a subagent, which cannot delegate. */
  delegate?(agent: string, task: string, run: CallRun): Promise<Outcome>;
}

export interface BuiltInTool<Args = never> extends Omit<Tool<Args>, "prepare"> {
  /** Arguments that are accepted, but are in no prompt. An error message names them when needed. */
  unlisted?: Record<string, JsonObject>;
  /** Arguments that the main agent's prompt leaves out, because a result names them when they are needed. */
  rare?: string[];
  /** If present, the main agent is told of the tool only by this line in `more_tools`. */
  summary?: string;
  prepare(args: Args, context: ToolContext): Action;
}

export function resolveToolPath({ workspace, copy, otherFolders }: ToolContext, path: string): ResolvedPath {
  const typed = toCopy(resolveTyped(workspace, path), copy);
  const flaw = PLATFORM === "win32" && findPathProblem(typed, [workspace, ...(otherFolders?.() ?? [])]);
  if (flaw) throw new Error(`${path} cannot be used: ${flaw}.`);
  const named = asSaved(typed);
  return { named, path: resolveInCopy(named, copy) };
}

/** Builds a schema from only the keywords that every endpoint accepts. A name that ends in `?` is optional. */
export function parameters(fields: Record<string, JsonObject>): JsonObject {
  const required = Object.keys(fields).filter((name) => !name.endsWith("?"));
  const properties = Object.fromEntries(
    Object.entries(fields).map(([name, schema]) => [name.replace("?", ""), schema]),
  );
  return { type: "object", properties, ...(required.length > 0 && { required }) };
}

export const text = (description?: string): JsonObject => ({ type: "string", ...(description && { description }) });
export const integer = (description?: string): JsonObject => ({ type: "integer", ...(description && { description }) });
export const flag = (description?: string): JsonObject => ({ type: "boolean", ...(description && { description }) });
