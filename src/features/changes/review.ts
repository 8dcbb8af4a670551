import { join } from "node:path";
import type { ChangedFile, Remark } from "../../core/events/changes.ts";
import { classifyChange } from "../../core/events/changes.ts";
import type { Conversation } from "../../session/conversation.ts";
import type { Folder } from "../../session/folders.ts";
import { fileState, hashIn, kindOf, modeOf, readable, type State } from "../../snapshots/change.ts";
import type { Net, NetFile } from "../../snapshots/net.ts";
import { type Hunk, hunksOf, hunkText, withoutHunk } from "../../system/diff/hunks.ts";
import { isBinary } from "../../util/binary.ts";
import { oneLine } from "../../util/format.ts";
import { type Phrase, UserError } from "../../util/phrase.ts";
import { cutMiddle } from "../../util/text.ts";
import type { Review, ReviewFile, ReviewHunk, Scope } from "../../views/review.ts";
import { undoTexts } from "../../views/texts/undo.ts";
import { findNetFlags } from "../receipt/files.ts";
import { putFlaggedFirst } from "../receipt/flags/review.ts";
import { netChanges } from "./net-changes.ts";
import { texts } from "./texts.ts";
import { writeReviewedFile } from "./write-reviewed.ts";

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
    net.users.length > 0 && texts.usersLeftOut(oneLine(net.users.join(", "))),
    net.shared.length > 0 && texts.authorUnclear(oneLine(net.shared.join(", "))),
    net.uncovered && undoTexts.uncovered,
  ];
  const files = net.parts.flatMap((part) =>
    part.files.map((file) => {
      return reviewFile(
        { path: file.path, from: file.from, change: classifyChange(Boolean(file.before), Boolean(file.after)) },
        () => file,
        part,
        conversation,
      );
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
    from: file.from && conversation.agent.conversationLog.log.mask(prefix + readable(file.from)),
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
    if (hashIn(before)) objects.put(old);
    if (hashIn(after)) objects.put(now);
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
          writeReviewedFile(file.path, states, { ...remark, action }, folder, conversation.agent, signal);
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
    return texts.link(readable((after || before).slice("link ".length)));
  if (isBinary(old) || isBinary(now)) return texts.binary(old.length, now.length);
  return Math.max(old.length, now.length) > MAX_SHOWN_BYTES ? texts.tooLarge : undefined;
}
