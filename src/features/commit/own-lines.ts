import { dropRevertedEdits, transplant } from "../../system/diff/transplant.ts";

/** What one step did to a file. A missing file is empty. */
export interface Revision {
  before: Buffer;
  after: Buffer;
  /** HEAD moved between this step and the file's next one. */
  mayBeCommitted: boolean;
}

/**
 * Applies only the conversation's own edits to the committed content. Returns undefined if the steps changed lines that
 * someone else wrote and has not committed.
 */
export function addOwnLines(committed: Buffer, revisions: Revision[], current: Buffer): Buffer | undefined {
  if (committed.equals(current)) return committed;
  let base = revisions[0]?.before ?? current;
  let own: Buffer | undefined = base;
  for (const { before, after, mayBeCommitted } of revisions) {
    own = own && transplant(before, after, own);
    if (!mayBeCommitted || !transplant(base, own ?? after, committed)?.equals(committed)) continue;
    base = after;
    own = after;
  }
  const merged = own && transplant(base, own, committed);
  return merged && dropRevertedEdits(committed, merged, current);
}
