import { findUnapplied } from "../../session/apply-copy.ts";
import { type Copy, isInUse } from "../../snapshots/copies/copy.ts";
import { changedFiles } from "../../snapshots/describe.ts";
import { formatTime, joined } from "../../util/format.ts";
import { compose, type Phrase, UserError } from "../../util/phrase.ts";
import { texts } from "./texts.ts";

export interface CopyState {
  /** Whether removing the copy would lose work. */
  holdsWork: boolean;
  summary: Phrase;
}

/** Reports a copy's state. If its record is damaged, the copy is assumed to hold unmerged work. */
export async function inspectCopy(copy: Copy, reinsHome: string): Promise<CopyState> {
  try {
    const count = changedFiles((await findUnapplied(copy, reinsHome)).changes).length;
    const hasCommits = copy.hasOwnCommits;
    const notes = [texts.unapplied(count)];
    if (hasCommits) notes.push(texts.ownCommits);
    if (isInUse(copy.top)) notes.push(texts.inUse);
    const summary = compose((language) =>
      joined([...notes.map((note) => note[language]), formatTime(copy.record.createdAt)]),
    );
    return { holdsWork: count > 0 || hasCommits, summary };
  } catch (error) {
    if (error instanceof UserError) return { holdsWork: true, summary: error.phrase };
    throw error;
  }
}
