import { existsSync, readFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import type { EventOf } from "../../core/events.ts";
import { findPathGuard } from "../../policy/paths.ts";
import { ConversationStore } from "../../session/storage/conversation-store.ts";
import type { Settings } from "../../settings/settings.ts";
import { type Change, hashIn, holdsData, readable, type State } from "../../snapshots/change.ts";
import { SnapshotStore } from "../../snapshots/store.ts";
import { toRaw } from "../../system/files/ignores.ts";
import { realPath, statsAt, storeOf } from "../../system/files/paths.ts";
import { isBinary } from "../../util/binary.ts";
import { isInside, wayTo } from "../../util/paths.ts";
import { UserError } from "../../util/phrase.ts";
import { comparableLines, findLine, type Position } from "./blame.ts";
import { texts } from "./texts.ts";
import type { Origin } from "./why-view.ts";

interface Step {
  conversations: ConversationStore;
  /** The ids of the conversations that contain the step. There can be several, because a fork copies its steps. */
  ids: string[];
  workspace: string;
  event: EventOf<"changes">;
}

const MAX_BYTES = 50 * 2 ** 20;

/** Traces a line back through the steps of all conversations, newest first, to the step that wrote it. */
export function originOf(file: string, line: number, settings: Settings): Origin {
  const path = realPath(file);
  const position = positionIn(path, line);
  const text = findPathGuard(path, settings) ? "" : readable(position.lines[position.index] ?? "");
  return follow({ path, position, text }, stepsAround(path, settings), settings);
}

function follow(start: { path: string; position: Position; text: string }, steps: Step[], settings: Settings): Origin {
  const { text } = start;
  let { path, position } = start;
  let verdict: Origin["verdict"] = "untouched";
  for (const step of steps) {
    if (!mayTouch(step, path)) continue;
    const folder = step.event.folder ?? step.workspace;
    const store = new SnapshotStore(join(storeOf(settings.reinsHome, folder), "snapshots"));
    const linesOf = (state: State): string[] | undefined => {
      const bytes = holdsData(state) ? store.objects.read(hashIn(state) ?? "none", MAX_BYTES) : Buffer.alloc(0);
      return bytes && comparableLines(bytes);
    };
    const gone = (): Origin =>
      verdict === "yours" ? { text, verdict } : { text, verdict: "gone", step: readStep(step) };
    const changes = store.findRecord(step.event.record ?? "");
    if (!changes) return gone();

    for (const change of changes.toReversed()) {
      const raw = toRaw(wayTo(path, folder));
      if (change.from !== undefined) path = join(folder, readable(pathBeforeMove(raw, change)));
      if (change.from !== undefined || change.path !== raw) continue;
      const before = linesOf(change.before);
      const after = linesOf(change.after);
      if (!before || !after) return gone();
      const atEnd = findLine(position, after);
      // If the line was not in the file when the step ended, the step was undone, or somebody wrote the line later.
      const atStart = atEnd && findLine(atEnd, before);
      const author = atEnd && !atStart ? readStep(step) : undefined;
      const inCopy = author && atEnd && followIntoCopy({ path, position: atEnd, text }, step, settings);
      if (inCopy) return inCopy;
      if (author && !isRevert(author))
        return { text, verdict: change.doubt ? "maybeWritten" : "written", step: author };
      position = atStart ?? position;
      verdict = atStart || findLine(position, before) ? "older" : "yours";
    }
  }
  return { text, verdict };
}

/**
 * If the step merged a workspace copy, finds the step in that copy that wrote the line. The copy may no longer exist.
 */
function followIntoCopy(start: Parameters<typeof follow>[0], step: Step, settings: Settings): Origin | undefined {
  const { copy, at } = step.event;
  if (copy === undefined) return undefined;
  const path = join(copy, wayTo(start.path, step.workspace));
  const earlier = stepsAround(path, { ...settings, workspace: copy }).filter(({ event }) => event.at < at);
  const origin = follow({ ...start, path }, earlier, settings);
  return origin.step && origin.verdict !== "gone" ? origin : undefined;
}

function positionIn(path: string, line: number): Position {
  const stats = statsAt(path);
  if (!stats?.isFile()) throw new UserError(texts.noFile(path), 2);
  const bytes = stats.size <= MAX_BYTES ? readFileSync(path) : undefined;
  if (!bytes || isBinary(bytes)) throw new UserError(texts.notText(path), 2);
  const lines = comparableLines(bytes);
  if (line < 1 || line > lines.length) throw new UserError(texts.noLine(path, lines.length), 2);
  return { lines, index: line - 1 };
}

const foldersAbove = (path: string): string[] =>
  dirname(path) === path ? [] : [dirname(path), ...foldersAbove(dirname(path))];

/**
 * Lists the recorded steps of every workspace that could contain the file, newest first. Any parent folder may be such
 * a workspace.
 */
function stepsAround(path: string, { reinsHome, workspace: own }: Settings): Step[] {
  const steps = new Map<string, Step>();
  for (const workspace of new Set([own, ...foldersAbove(path)])) {
    const store = storeOf(reinsHome, workspace);
    if (!existsSync(store)) continue;
    const conversations = new ConversationStore(store);
    for (const { id, event } of conversations.allChanges()) {
      if (!event.record) continue;
      const step = steps.get(event.record) ?? {
        conversations,
        ids: [],
        workspace,
        event: { ...event, diff: undefined },
      };
      steps.set(event.record, step);
      step.ids.push(id);
    }
  }
  return [...steps.values()].sort((a, b) => b.event.at - a.event.at || b.event.seq - a.event.seq);
}

/**
 * Whether a step may have changed the path. Its event lists only the first few files, and lists a renamed folder as one
 * entry.
 */
function mayTouch({ workspace, event }: Step, path: string): boolean {
  if (!isInside(path, event.folder ?? workspace)) return false;
  return event.total > event.files.length || event.files.some((file) => isInside(path, resolve(workspace, file.path)));
}

const pathBeforeMove = (raw: string, { path, from = "" }: Change): string =>
  `${raw}/`.startsWith(`${path}/`) ? from + raw.slice(path.length) : raw;

function readStep({ conversations, ids, event }: Step): NonNullable<Origin["step"]> {
  const all = ids.map((id) => {
    const events = conversations.read(id);
    return { id, events, session: events.find((each) => each.type === "session") };
  });
  const original = all.find(({ session }) => !ids.includes(session?.forkedFrom ?? "")) ?? all[0];
  const { id = "", events = [], session } = original ?? {};
  return { id, events, title: conversations.nameOf(id) ?? session?.title ?? "", changes: event };
}

/** A revert in a review only restores an older line, so it is not the line's origin. */
const isRevert = ({ events, changes }: NonNullable<Origin["step"]>): boolean =>
  events.some(({ type, seq }) => type === "review" && seq === changes.of);
