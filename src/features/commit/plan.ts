import { dirname, join } from "node:path";
import pLimit from "p-limit";
import type { Event } from "../../core/events.ts";
import { listEventsInEffect } from "../../core/undone.ts";
import type { Agent } from "../../session/agent.ts";
import type { Folder } from "../../session/folders.ts";
import { standingSteps } from "../../session/recorded-steps.ts";
import { type Change, holdsData, readable, type State } from "../../snapshots/change.ts";
import { bytesOfState, followFiles, type Track } from "../../snapshots/net.ts";
import { Disk } from "../../snapshots/restore/view.ts";
import { toRaw } from "../../system/files/ignores.ts";
import { findRepository } from "../../system/git/repository.ts";
import { wayTo } from "../../util/paths.ts";
import { gitMode } from "../changes/git-patch.ts";
import { findIgnored } from "../receipt/file-kinds.ts";
import { addOwnLines, type Revision } from "./own-lines.ts";
import type { CommitTarget, GitEntry, Version } from "./repository.ts";

type LeftOutBecause = "ignored" | "secret" | "elsewhere" | "noSnapshot";
/** Maps each path to its content in the commit. A path without a version is deleted by the commit. */
type Versions = Map<string, Version | undefined>;

export interface CommitPlan {
  head: string;
  committed: Map<string, GitEntry>;
  versions: Versions;
  /**
   * Files in which the conversation changed someone else's uncommitted lines, each with the content to use if the whole
   * file is committed.
   */
  entangled: Map<string, Versions>;
  leftOut: { path: string; why: LeftOutBecause }[];
  /** A step ran without a snapshot, so its changes are not known. */
  uncovered: boolean;
}

const EMPTY = Buffer.alloc(0);
const MAX_GIT_PROCESSES = 8;

/** Works out the commit that holds a conversation's changes and no others. It changes nothing. */
export async function planCommit({ checkout, conversationLog }: Agent, target: CommitTarget): Promise<CommitPlan> {
  await checkout.folders.settled();
  const head = await target.readHead();
  const committed = await target.listEntries(head);
  const plan: CommitPlan = {
    head,
    committed,
    versions: new Map(),
    entangled: new Map(),
    leftOut: [],
    uncovered: false,
  };
  await new Planner(plan, checkout.folders.at(), target).addSteps(listEventsInEffect(conversationLog.read()));
  return plan;
}

class Planner {
  readonly #disk: Disk;
  /** For each change, the number of times that HEAD had moved before that change. */
  readonly #epochs = new Map<Change, number>();
  #renames: Change[] = [];

  constructor(
    private readonly plan: CommitPlan,
    private readonly folder: Folder,
    private readonly target: CommitTarget,
  ) {
    this.#disk = new Disk(toRaw(folder.workspace), folder.store);
  }

  async addSteps(events: Event[]): Promise<void> {
    const { plan, folder } = this;
    const changes = this.#readChanges(events);
    this.#renames = changes.filter(({ from }) => from !== undefined);
    const { tracks, replaced } = followFiles(changes, this.#disk.expect(changes));
    const ignored = findIgnored([...tracks.keys()], folder.workspace);
    for (const { origin } of replaced) this.#removeIfGone(origin, plan.versions);
    await pLimit(MAX_GIT_PROCESSES).map([...tracks], ([raw, track]) => this.#addFile(raw, track, ignored.has(raw)));
  }

  #readChanges(events: Event[]): Change[] {
    const { plan, folder } = this;
    const headMoves = events.flatMap((event) => {
      if (event.type === "changes") return event.headMoved ? event.of : [];
      return event.type === "known" && event.head ? event.seq : [];
    });
    for (const step of standingSteps(events)) {
      plan.uncovered ||= Boolean(step.uncovered);
      const changes = step.record && !step.folder ? folder.store.findRecord(step.record) : undefined;
      const why = step.folder ? "elsewhere" : "noSnapshot";
      if (!changes) for (const { path } of step.files) plan.leftOut.push({ path, why });
      const epoch = headMoves.filter((seq) => seq < step.of).length;
      for (const change of changes ?? []) if (change.doubt !== "otherWriter") this.#epochs.set(change, epoch);
    }
    return [...this.#epochs.keys()];
  }

  async #addFile(raw: string, track: Track, isIgnored: boolean): Promise<void> {
    const { plan, folder, target } = this;
    const path = this.#fromRoot(raw);
    const { state } = this.#disk.at(raw);
    const names = this.#listNames(raw);
    const versions: Versions = new Map();
    for (const name of names) this.#removeIfGone(name, versions);
    const last = track.changes.at(-1);
    const wasRemoved = last !== undefined && !holdsData(last.after);
    // If the user has since restored or deleted the file, leave it out, because that is the user's change.
    if (wasRemoved === holdsData(state)) return;
    if (wasRemoved) return this.#accept(versions);

    const place = join(folder.workspace, readable(raw));
    const source = names.map((name) => this.#fromRoot(name)).find((name) => plan.committed.has(name));
    const entry = plan.committed.get(source ?? "");
    const current = this.#versionOf(state);
    const leaveOut = (why: LeftOutBecause): void => void plan.leftOut.push({ path, why });
    if (findRepository(dirname(place))?.root !== target.repository.root) return leaveOut("elsewhere");
    if (isIgnored) return leaveOut("ignored");
    if (!plan.committed.has(path) && folder.isPrivate(place)) return leaveOut("secret");
    if (!current) return leaveOut("noSnapshot");

    const old = entry && (await target.read(source ?? path, entry));
    const revisions = this.#listRevisions(track);
    const wasCreated = track.changes.some(({ before }) => !holdsData(before));
    const bytes = revisions && (old || wasCreated) && addOwnLines(old?.bytes ?? EMPTY, revisions, current.bytes);
    if (!bytes) return void plan.entangled.set(path, versions.set(path, current));
    const changesMode = track.changes.some(({ before, after }) => gitMode(before) !== gitMode(after));
    const mode = old && !changesMode ? old.mode : current.mode;
    if (source !== path || mode !== old?.mode || !bytes.equals(old.bytes)) versions.set(path, { mode, bytes });
    this.#accept(versions);
  }

  #accept(versions: Versions): void {
    for (const [path, version] of versions) this.plan.versions.set(path, version);
  }

  #removeIfGone(raw: string, versions: Versions): void {
    const path = this.#fromRoot(raw);
    if (this.plan.committed.has(path) && !holdsData(this.#disk.at(raw).state)) versions.set(path, undefined);
  }

  /** Every name that the file has had, oldest first. */
  #listNames(raw: string): string[] {
    const names = [raw];
    for (const { path, from } of this.#renames.toReversed()) {
      const [name = ""] = names;
      if (`${name}/`.startsWith(`${path}/`)) names.unshift(from + name.slice(path.length));
    }
    return names;
  }

  /** Lists what each step did to a file. Returns undefined if a version has no snapshot. */
  #listRevisions({ changes }: Track): Revision[] | undefined {
    const revisions: Revision[] = [];
    for (const [i, change] of changes.entries()) {
      const [before, after] = [change.before, change.after].map((state) => bytesOfState(state, this.#disk.read));
      if (!before || !after) return undefined;
      const next = changes[i + 1];
      revisions.push({ before, after, mayBeCommitted: !next || this.#epochs.get(next) !== this.#epochs.get(change) });
    }
    return revisions;
  }

  #versionOf(state: State): Version | undefined {
    const bytes = bytesOfState(state, this.#disk.read);
    return bytes && { mode: gitMode(state), bytes };
  }

  #fromRoot(raw: string): string {
    return wayTo(join(this.folder.workspace, readable(raw)), this.target.repository.root);
  }
}
