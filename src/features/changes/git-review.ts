import { hash } from "node:crypto";
import type { ChangedFile } from "../../core/events/changes.ts";
import { classifyChange } from "../../core/events/changes.ts";
import type { Conversation } from "../../session/conversation.ts";
import type { Folder } from "../../session/folders.ts";
import { fileState, hashIn, kindOf, modeOf, readable, type State, UNSEEN } from "../../snapshots/change.ts";
import { bytesOfState, type NetFile } from "../../snapshots/net.ts";
import { Disk } from "../../snapshots/restore/view.ts";
import { toRaw } from "../../system/files/ignores.ts";
import { runGitSync } from "../../system/git/git.ts";
import { oneLine } from "../../util/format.ts";
import { compareText } from "../../util/text.ts";
import type { Review } from "../../views/review.ts";
import { findGitPrefix, GIT_LINK_MODE, gitMode } from "./git-patch.ts";
import { findRange, gitIn } from "./git-range.ts";
import { reviewFile } from "./review.ts";
import { texts } from "./texts.ts";

interface Side {
  mode: string;
  id: string;
}

/** One row of `git diff --raw`. Paths have one character for each byte. */
interface Listed {
  path: string;
  from?: string;
  change: ChangedFile["change"];
  old?: Side;
  /** The new version in git. Absent if the new version is read from the disk. */
  next?: Side;
}

const RAW_ROW = /:(\d+) (\d+) (\w+) (\w+) (?:R\d+\0([^\0]*)|\w+)\0([^\0]*)\0/g;
const ABSENT = "000000";
const SUBMODULE = "160000";

/**
 * Builds a review of all differences from a branch, or from HEAD if no branch is given. A file is read only when it is
 * shown.
 */
export async function reviewAgainstGit(branch: string, conversation: Conversation): Promise<Review> {
  const { checkout } = conversation.agent;
  const git = gitIn(checkout);
  const { revisions, note } = await findRange(branch, git);
  const isOfCommits = revisions.length > 1;
  const rows = await git("diff", "--relative", "--raw", "-z", "--no-abbrev", "-M", ...revisions, "--");
  const listed = [...rows.toString("latin1").matchAll(RAW_ROW)].map((row) => readRow(row, isOfCommits));
  const others = isOfCommits ? "" : (await git("ls-files", "--others", "--exclude-standard", "-z")).toString("latin1");
  const tracked = new Set(listed.map(({ path }) => path));
  for (const path of others.split("\0")) if (path && !tracked.has(path)) listed.push({ path, change: "added" });

  const isRepository = ({ path, old }: Listed): boolean => old?.mode === SUBMODULE || path.endsWith("/");
  const repositories = listed.filter(isRepository).map(({ path }) => readable(path));
  const folder = checkout.folders.at();
  const contents = new Contents(folder);
  const part = { folder, bytesOf: contents.bytesOf, readOnly: isOfCommits ? texts.notCheckedOut(branch) : undefined };
  const files = listed.filter((each) => !isRepository(each)).sort((a, b) => compareText(a.path, b.path));
  const notes = [
    note,
    part.readOnly,
    repositories.length > 0 && texts.foldersLeftOut(oneLine(repositories.join(", "))),
  ];
  return {
    branch,
    files: files.map((each) => reviewFile(each, () => contents.load(each), part, conversation)),
    notes: notes.filter((each) => typeof each === "object"),
  };
}

function readRow(row: RegExpMatchArray, isOfCommits: boolean): Listed {
  const [, oldMode = "", mode = "", oldId = "", id = "", from, path = ""] = row;
  const change = classifyChange(oldMode !== ABSENT, mode !== ABSENT);
  const old = { mode: mode === SUBMODULE ? mode : oldMode, id: oldId };
  return { path, from, change, old, next: isOfCommits ? { mode, id } : undefined };
}

/** Reads file versions from git and from the disk, and converts them to the form that snapshots use. */
class Contents {
  readonly #disk: Disk;
  readonly #blobs = new Map<string, Buffer>();
  readonly #prefix: string;

  constructor(private readonly folder: Folder) {
    const { workspace, store } = folder;
    this.#prefix = findGitPrefix(workspace);
    this.#disk = new Disk(toRaw(workspace), store);
  }

  load({ path, from, old, next }: Listed): NetFile {
    const after = next ? this.#stateOf(next, path, "") : this.#disk.at(path).state;
    return { path, from, before: old ? this.#stateOf(old, from ?? path, after) : "", after };
  }

  readonly bytesOf = (state: State): Buffer | undefined =>
    this.#blobs.get(hashIn(state) ?? "") ?? bytesOfState(state, this.#disk.read);

  #stateOf({ mode, id }: Side, path: string, current: State): State {
    if (mode === ABSENT) return "";
    const isLink = mode === GIT_LINK_MODE;
    // With `--filters`, the line endings are those of the working tree.
    const args = isLink ? ["blob", id] : ["--filters", `--path=${this.#prefix}${readable(path)}`, id];
    const { ok, stdout } = runGitSync(["cat-file", ...args], { cwd: this.folder.workspace });
    if (!ok) return UNSEEN;
    if (isLink) return `link ${stdout.toString("latin1")}`;
    const content = hash("sha256", stdout);
    this.#blobs.set(content, stdout);
    // Git stores only whether a file is executable.
    const keepsMode = kindOf(current) === "file" && gitMode(current) === mode;
    return fileState(keepsMode ? modeOf(current) : Number.parseInt(mode, 8), content);
  }
}
