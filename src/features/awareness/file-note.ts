import { oneLine } from "../../util/format.ts";

export interface FileChange {
  name: string;
  what: "changed" | "deleted" | "created again";
  /** The change happened while one of the model's own calls was running. */
  isOwn: boolean;
  diff?: string;
}

const MAX_DIFF_LENGTH = 1500;
const MAX_LENGTH_OF_ALL_DIFFS = 4000;
const MAX_FILES_NAMED = 30;
const MAX_NAME_LENGTH = 300;
const BY_OTHERS =
  "These files were changed outside this conversation, by the user or another program. Keep their changes unless asked otherwise.";
const BY_OTHERS_OR_JOBS =
  "These files were changed by your background jobs, the user or another program. Keep others' changes unless asked otherwise.";
const BY_OWN_CALLS = "These files changed while your calls ran, by those calls or by the user:";

/** Describes the changed files for the model. A diff is shown whole or not at all. */
export function describeFiles(changes: FileChange[], hasJobs: boolean): { news: string[]; withoutDiff: Set<string> } {
  const news: string[] = [];
  const withoutDiff = new Set<string>();
  const byOthers = hasJobs ? BY_OTHERS_OR_JOBS : BY_OTHERS;
  let room = MAX_LENGTH_OF_ALL_DIFFS;
  for (const isOwn of [false, true]) {
    const group = changes.filter((change) => change.isOwn === isOwn);
    if (group.length === 0) continue;
    const diffs: string[] = [];
    const named: FileChange[] = [];
    for (const change of group) {
      const { diff = "" } = change;
      if (diff && diff.length <= Math.min(MAX_DIFF_LENGTH, room)) {
        room -= diff.length;
        diffs.push(diff.trimEnd());
      } else {
        named.push(change);
        withoutDiff.add(change.name);
      }
    }
    news.push(
      isOwn ? BY_OWN_CALLS : byOthers,
      ...listNames("Deleted", named, "deleted"),
      ...listNames("Created again", named, "created again"),
      ...listNames("Changed (read before you rely on them)", named, "changed"),
      ...diffs,
    );
  }
  return { news, withoutDiff };
}

function listNames(label: string, changes: FileChange[], what: FileChange["what"]): string[] {
  const names = [...new Set(changes.filter((change) => change.what === what).map(({ name }) => name))];
  if (names.length === 0) return [];
  const shown = names.slice(0, MAX_FILES_NAMED).map((name) => oneLine(name, MAX_NAME_LENGTH));
  const rest = names.length - shown.length;
  return [`${label}: ${shown.join(", ")}${rest > 0 ? `, and ${rest} more` : ""}`];
}
