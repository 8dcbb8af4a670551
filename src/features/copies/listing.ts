import { findUnapplied } from "../../session/apply-copy.ts";
import type { Copy } from "../../snapshots/copies/copy.ts";
import { isInUse } from "../../snapshots/copies/lock.ts";
import { listLeft } from "../../snapshots/copies/merge.ts";
import { changedFiles } from "../../snapshots/describe.ts";
import { formatTime, joined } from "../../util/format.ts";
import { compose, type Phrase, UserError } from "../../util/phrase.ts";
import { nameSome } from "./apply.ts";
import { texts } from "./texts.ts";

const MAX_NAMED = 3;

export interface CopyState {
  /** Whether removing the copy would lose work. */
  holdsWork: boolean;
  summary: Phrase;
}

/** Reports a copy's state. If its record is damaged, the copy is assumed to hold unmerged work. */
export async function inspectCopy(copy: Copy, reinsHome: string): Promise<CopyState> {
  try {
    const unapplied = await findUnapplied(copy, reinsHome);
    const count = changedFiles(unapplied.changes).length;
    const left = listLeft(unapplied);
    const hasCommits = copy.hasOwnCommits;
    const notes = [texts.unapplied(count)];
    if (left.length > 0)
      notes.push(compose((language) => texts.leftBehind(nameSome(left, MAX_NAMED, language))[language]));
    if (hasCommits) notes.push(texts.ownCommits);
    if (isInUse(copy.top)) notes.push(texts.inUse);
    const summary = compose((language) =>
      joined([...notes.map((note) => note[language]), formatTime(copy.record.createdAt)]),
    );
    return { holdsWork: count > 0 || left.length > 0 || hasCommits, summary };
  } catch (error) {
    if (error instanceof UserError) return { holdsWork: true, summary: error.phrase };
    throw error;
  }
}
