import { join } from "node:path";
import type { Remark } from "../core/events.ts";
import { cutMiddle } from "../core/text.ts";
import type { Outcome } from "../core/tool.ts";
import { type Hunk, hunksOf, hunkText, isBinary, withoutHunk } from "../host/hunks.ts";
import { toRaw } from "../host/ignores.ts";
import { fileState, hashIn, kindOf, modeOf, readable, type State } from "../host/snapshots/change.ts";
import type { Net, NetFile } from "../host/snapshots/net.ts";
import { Applier } from "../host/snapshots/restore/apply.ts";
import { oneLine } from "../i18n/format.ts";
import { compose, type Phrase, UserError } from "../i18n/phrase.ts";
import { review as phrases } from "../i18n/review.ts";
import { undo } from "../i18n/undo.ts";
import type { Review, ReviewFile, ReviewHunk, Scope } from "../views/review.ts";
import type { ConversationLog } from "./conversation-log.ts";
import type { Folder } from "./folders.ts";
import { netChanges } from "./net-changes.ts";
import type { Services } from "./services.ts";
import type { Snapshots } from "./stages/snapshots.ts";

interface Parts {
  services: Services;
  conversationLog: ConversationLog;
  snapshots: Snapshots;
  exclusively(work: (signal: AbortSignal) => Promise<void>): Promise<void>;
}

type Part = Net & { folder: Folder };

const LARGEST_SHOWN_BYTES = 4 * 2 ** 20;
const LONGEST_TOLD = 4000;

/** A conversation's changes as the files are now, hunk by hunk. */
export function reviewOf(scope: Scope, parts: Parts): Review {
  const net = netChanges(parts.conversationLog.read(), parts.services.folders, scope, "now");
  const notes = [
    net.folders.length > 0 && phrases.foldersLeftOut(oneLine(net.folders.join(", "))),
    net.gone.length > 0 && phrases.goneLeftOut(oneLine(net.gone.join(", "))),
    net.uncovered && undo.uncovered,
  ];
  return {
    files: net.parts.flatMap((part) => part.files.map((file) => reviewFile(file, part, parts))),
    notes: notes.filter((note) => note !== false),
  };
}

function reviewFile(file: NetFile, part: Part, parts: Parts): ReviewFile {
  const { workspace, prefix = "" } = part.folder;
  const shown = {
    path: parts.conversationLog.log.mask(prefix + readable(file.path)),
    place: join(workspace, readable(file.path)),
  };
  let compared: ReturnType<ReviewFile["compare"]> | undefined;
  return {
    ...shown,
    change: (!file.before && "added") || (!file.after && "removed") || "changed",
    compare() {
      compared ??= compare(file, shown, part, parts);
      return compared;
    },
  };
}

function compare(
  file: NetFile,
  { path, place }: Pick<ReviewFile, "path" | "place">,
  { folder, bytesOf }: Part,
  parts: Parts,
): ReturnType<ReviewFile["compare"]> {
  const { before, after, from, mixed } = file;
  const old = bytesOf(before);
  const now = bytesOf(after);
  const whyNoLines = before === after ? undefined : reasonForNoLines(file, old, now, parts.services.isPrivate(place));
  const hunks = old && now && !whyNoLines ? hunksOf(old, now) : [];
  const isEdit = kindOf(before) === "file" && kindOf(after) === "file";

  const stateWithout = (hunk?: Hunk): State => {
    if (!old || !now) throw new UserError(phrases.noCopy);
    if (before === after) throw new UserError(phrases.renameStays);
    const { objects } = folder.store;
    // Both sides are kept before anything is written, so that the revert can be undone.
    for (const [state, bytes] of [
      [before, old],
      [after, now],
    ] as const)
      if (hashIn(state)) objects.put(bytes);
    return hunk && isEdit ? fileState(modeOf(after), objects.put(withoutHunk(now, hunk))) : before;
  };
  const reviewHunk = (hunk?: Hunk): ReviewHunk => {
    const diff = hunk ? parts.conversationLog.log.mask(readable(hunkText(hunk))) : "";
    const line = hunk ? hunk.newStart + hunk.lines.findIndex(({ sign }) => sign !== " ") + 1 : 1;
    const remark = { path, line, diff: cutMiddle(diff, LONGEST_TOLD) };
    const revert = async (): Promise<() => Promise<void>> => {
      const reverted = stateWithout(hunk);
      const write = (action: Remark["action"], states: [State, State]): Promise<void> =>
        parts.exclusively((signal) => replace(file.path, states, { ...remark, action }, folder, parts, signal));
      await write("revert", [after, reverted]);
      return () => write("restore", [reverted, after]);
    };
    return { diff, line, revert };
  };
  const count = (sign: string): number =>
    hunks.flatMap(({ lines }) => lines).filter((line) => line.sign === sign).length;
  const modes = [before, after].map((state) => modeOf(state).toString(8));
  const notes = [
    from !== undefined && phrases.renamed(parts.conversationLog.log.mask(readable(from))),
    isEdit && modes[0] !== modes[1] && phrases.mode(modes.join(" → ")),
    whyNoLines,
    mixed && phrases.mixed,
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
  if (!old || !now) return phrases.noCopy;
  if (isPrivate) return phrases.private;
  if ([before, after].some((state) => kindOf(state) === "link"))
    return phrases.link(readable((after || before).slice(5)));
  if (isBinary(old) || isBinary(now)) return phrases.binary(old.length, now.length);
  return Math.max(old.length, now.length) > LARGEST_SHOWN_BYTES ? phrases.tooLarge : undefined;
}

/** A step like any other: it is recorded for undo, and the model hears of it. */
async function replace(
  raw: string,
  [before, after]: [State, State],
  remark: Remark,
  { workspace, store }: Folder,
  { services, conversationLog: { log }, snapshots }: Parts,
  signal: AbortSignal,
): Promise<void> {
  const path = join(workspace, readable(raw));
  const write = async (): Promise<Outcome> => {
    const change = { path: raw, before, after, inPlace: true } as const;
    const [left] = new Applier(toRaw(workspace), store, false).apply([change], 0, () => {}).left;
    if (left)
      throw new UserError(left.cause ? compose(() => `${remark.path}: ${left.cause}`) : phrases.changedMeanwhile);
    log.append({ type: "review", ...remark });
    return { text: "" };
  };
  await services.folders.settled();
  await snapshots.record({ effect: { kind: "write", path, named: path }, seq: log.nextSeq, signal }, write);
  await services.folders.settled();
}
