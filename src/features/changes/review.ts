import { join } from "node:path";
import type { ChangedFile, Remark } from "../../core/events/changes.ts";
import { startsTurn } from "../../core/events.ts";
import type { Outcome } from "../../core/tool.ts";
import { listEventsInEffect } from "../../core/undone.ts";
import type { Agent } from "../../session/agent.ts";
import type { Conversation } from "../../session/conversation.ts";
import type { Folder } from "../../session/folders.ts";
import { fileState, hashIn, kindOf, modeOf, readable, type State } from "../../snapshots/change.ts";
import type { Net, NetFile } from "../../snapshots/net.ts";
import { Applier } from "../../snapshots/restore/apply.ts";
import { Disk } from "../../snapshots/restore/view.ts";
import { type Hunk, hunksOf, hunkText, withoutHunk } from "../../system/diff/hunks.ts";
import { toRaw } from "../../system/files/ignores.ts";
import { isBinary } from "../../util/binary.ts";
import { oneLine } from "../../util/format.ts";
import { compose, type Phrase, UserError } from "../../util/phrase.ts";
import { cutMiddle } from "../../util/text.ts";
import type { Review, ReviewFile, ReviewHunk, Scope } from "../../views/review.ts";
import { undoTexts } from "../../views/texts/undo.ts";
import { findNetFlags } from "../receipt/files.ts";
import { putFlaggedFirst } from "../receipt/flags/review.ts";
import { netChanges } from "./net-changes.ts";
import { texts } from "./texts.ts";

interface FolderChange extends Pick<Net, "bytesOf"> {
  folder: Folder;
  /** If set, nothing can be reverted in this review, and this text says why. */
  readOnly?: Phrase;
}

const MAX_SHOWN_BYTES = 4 * 2 ** 20;
const MAX_NOTE_LENGTH = 4000;

/** Builds the review: the conversation's changes up to the current state of the files, split into hunks. */
export function reviewOf(scope: Scope, conversation: Conversation): Review {
  const net = netChanges(conversation.agent.conversationLog.read(), conversation.agent.checkout.folders, scope, "now");
  const notes = [
    net.folders.length > 0 && texts.foldersLeftOut(oneLine(net.folders.join(", "))),
    net.gone.length > 0 && texts.goneLeftOut(oneLine(net.gone.join(", "))),
    net.uncovered && undoTexts.uncovered,
  ];
  const files = net.parts.flatMap((part) =>
    part.files.map((file) => {
      const change = (!file.before && "added") || (!file.after && "removed") || "changed";
      return reviewFile({ path: file.path, change }, () => file, part, conversation);
    }),
  );
  return {
    files: putFlaggedFirst(files, findNetFlags(net.parts)),
    notes: notes.filter((note) => note !== false),
  };
}

/** Builds one file's part of a review. `load` is called only when the file is shown. */
export function reviewFile(
  file: ChangedFile,
  load: () => NetFile,
  part: FolderChange,
  conversation: Conversation,
): ReviewFile {
  const { workspace, prefix = "" } = part.folder;
  const shown = {
    path: conversation.agent.conversationLog.log.mask(prefix + readable(file.path)),
    place: join(workspace, readable(file.path)),
  };
  let compared: ReturnType<ReviewFile["compare"]> | undefined;
  return {
    ...shown,
    change: file.change,
    compare() {
      compared ??= compare(load(), shown, part, conversation);
      return compared;
    },
  };
}

function compare(
  file: NetFile,
  { path, place }: Pick<ReviewFile, "path" | "place">,
  { folder, bytesOf, readOnly }: FolderChange,
  conversation: Conversation,
): ReturnType<ReviewFile["compare"]> {
  const { before, after, from, mixed } = file;
  const old = bytesOf(before);
  const now = bytesOf(after);
  const whyNoLines =
    before === after ? undefined : reasonForNoLines(file, old, now, conversation.agent.checkout.isPrivate(place));
  const hunks = old && now && !whyNoLines ? hunksOf(old, now) : [];
  const isEdit = kindOf(before) === "file" && kindOf(after) === "file";

  const stateWithout = (hunk?: Hunk): State => {
    if (readOnly) throw new UserError(readOnly);
    if (!old || !now) throw new UserError(texts.noCopy);
    if (before === after) throw new UserError(texts.renameStays);
    const { objects } = folder.store;
    // Store the old and the new content before writing, so that the revert can be undone.
    for (const [state, bytes] of [
      [before, old],
      [after, now],
    ] as const)
      if (hashIn(state)) objects.put(bytes);
    return hunk && isEdit ? fileState(modeOf(after), objects.put(withoutHunk(now, hunk))) : before;
  };
  const reviewHunk = (hunk?: Hunk): ReviewHunk => {
    const diff = hunk ? conversation.agent.conversationLog.log.mask(readable(hunkText(hunk))) : "";
    const line = hunk ? hunk.newStart + hunk.lines.findIndex(({ sign }) => sign !== " ") + 1 : 1;
    const remark = { path, line, diff: cutMiddle(diff, MAX_NOTE_LENGTH) };
    const revert = async (): Promise<() => Promise<void>> => {
      const reverted = stateWithout(hunk);
      const write = (action: Remark["action"], states: [State, State]): Promise<void> => {
        const run = (signal: AbortSignal): Promise<void> =>
          replace(file.path, states, { ...remark, action }, folder, conversation.agent, signal);
        return conversation.busy ? run(new AbortController().signal) : conversation.exclusively(run);
      };
      await write("revert", [after, reverted]);
      return () => write("restore", [reverted, after]);
    };
    return { diff, line, revert };
  };
  const count = (sign: string): number =>
    hunks.flatMap(({ lines }) => lines).filter((line) => line.sign === sign).length;
  const modes = [before, after].map((state) => modeOf(state).toString(8));
  const notes = [
    from !== undefined && texts.renamed(conversation.agent.conversationLog.log.mask(readable(from))),
    isEdit && modes[0] !== modes[1] && texts.mode(modes.join(" → ")),
    whyNoLines,
    mixed && texts.mixed,
  ];
  return {
    hunks: hunks.length > 0 ? hunks.map(reviewHunk) : [reviewHunk()],
    added: count("+"),
    removed: count("-"),
    notes: notes.filter((note) => typeof note === "object"),
  };
}

function reasonForNoLines(
  { before, after }: NetFile,
  old: Buffer | undefined,
  now: Buffer | undefined,
  isPrivate: boolean,
): Phrase | undefined {
  if (!old || !now) return texts.noCopy;
  if (isPrivate) return texts.private;
  if ([before, after].some((state) => kindOf(state) === "link"))
    return texts.link(readable((after || before).slice(5)));
  if (isBinary(old) || isBinary(now)) return texts.binary(old.length, now.length);
  return Math.max(old.length, now.length) > MAX_SHOWN_BYTES ? texts.tooLarge : undefined;
}

/** Writes the file as a normal step: it is recorded for undo, and the model is told about it. */
async function replace(
  raw: string,
  [before, after]: [State, State],
  remark: Remark,
  { workspace, store }: Folder,
  { checkout, conversationLog, steps }: Agent,
  signal: AbortSignal,
): Promise<void> {
  const { log } = conversationLog;
  const path = join(workspace, readable(raw));
  const write = async (): Promise<Outcome> => {
    const change = { path: raw, before, after, inPlace: true } as const;
    const [left] = new Applier(toRaw(workspace), store, false).apply([change], 0, () => {}).left;
    if (!left) return { text: "" };
    log.append({ type: "review", ...remark, action: remark.action === "revert" ? "restore" : "revert" });
    throw new UserError(left.cause ? compose(() => `${remark.path}: ${left.cause}`) : texts.changedMeanwhile);
  };
  await checkout.folders.settled();
  if (new Disk(toRaw(workspace), store).at(raw).state !== before) throw new UserError(texts.changedMeanwhile);
  if (!listEventsInEffect(conversationLog.read()).some(startsTurn)) {
    // Start storing the conversation, so that the revert can be undone. The reverted lines may be the user's only copy.
    conversationLog.begin(checkout.settings.workspace, "/diff");
    conversationLog.addMessage({ text: "/diff", brief: "Reins has already shown the user the review below." });
    log.append({ type: "ended", reason: "done" });
  }
  // Log the event before changing the file. Otherwise a running turn could take the sequence number that this step is
  // recorded under.
  const { seq } = log.append({ type: "review", ...remark });
  await steps.record({ effect: { kind: "write", path, named: path }, seq, signal }, write);
  await checkout.folders.settled();
}
