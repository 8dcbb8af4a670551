import { dirname, join } from "node:path";
import pLimit from "p-limit";
import type { Event } from "../../core/events.ts";
import { listEventsInEffect } from "../../core/undone.ts";
import type { Agent } from "../../session/agent.ts";
import { readAuthorship, type UnclearBecause } from "../../session/authorship.ts";
import type { Folder } from "../../session/folders.ts";
import { standingSteps } from "../../session/recorded-steps.ts";
import { texts as sessionTexts } from "../../session/texts.ts";
import { type Change, holdsData, readable, type State } from "../../snapshots/change.ts";
import { groupOf } from "../../snapshots/describe.ts";
import { bytesOfState, followFiles, type Track } from "../../snapshots/net.ts";
import { Disk } from "../../snapshots/restore/view.ts";
import { toRaw } from "../../system/files/ignores.ts";
import { findRepository } from "../../system/git/repository.ts";
import { wayTo } from "../../util/paths.ts";
import { UserError } from "../../util/phrase.ts";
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
  /** Files with uncommitted changes that may be someone else's, each with the content to use if it is committed whole. */
  unclear: { path: string; why: UnclearBecause; current?: Version }[];
  leftOut: { path: string; why: LeftOutBecause }[];
  /** A step ran without a snapshot, so its changes are not known. */
  uncovered: boolean;
}

const EMPTY = Buffer.alloc(0);
const MAX_GIT_PROCESSES = 8;

/** Works out the commit that holds a conversation's changes and no others. It changes nothing. */
export async function planCommit({ checkout, conversationLog }: Agent, target: CommitTarget): Promise<CommitPlan> {
  await checkout.folders.settled();
  for (const { step } of conversationLog.openSteps(checkout.folders))
    if (step.kind === "restore") throw new UserError(sessionTexts.unfinishedUndo(step.event.type));
  const head = await target.readHead();
  const committed = await target.listEntries(head);
  const plan: CommitPlan = {
    head,
    committed,
    versions: new Map(),
    entangled: new Map(),
    unclear: [],
    leftOut: [],
    uncovered: false,
  };
  await new Planner(plan, checkout.folders.at(), target).addSteps(conversationLog.read());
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

  async addSteps(log: Event[]): Promise<void> {
    const { plan, folder } = this;
    const unclear = this.#readChanges(log);
    const changes = [...this.#epochs.keys()];
    this.#renames = changes.filter(({ from }) => from !== undefined);
    const { tracks, replaced } = followFiles(changes, this.#disk.expect(changes));
    const ignored = findIgnored([...tracks.keys()], folder.workspace);
    for (const { origin } of replaced) this.#removeIfGone(origin, plan.versions);
    await pLimit(MAX_GIT_PROCESSES).map([...tracks], ([raw, track]) => this.#addFile(raw, track, ignored.has(raw)));
    await this.#addUnclear(unclear);
  }

  /** Puts the conversation's own changes into `#epochs`, and returns those that may be someone else's. */
  #readChanges(log: Event[]): Map<Change, UnclearBecause> {
    const { plan, folder } = this;
    const events = listEventsInEffect(log);
    const headMoves = events.flatMap((event) => {
      if (event.type === "changes") return event.headMoved ? event.of : [];
      return event.type === "known" && event.head ? event.seq : [];
    });
    const standing = standingSteps(events);
    plan.uncovered = standing.some((step) => step.uncovered);
    for (const { path } of standing.flatMap((step) => (step.folder ? step.files : [])))
      plan.leftOut.push({ path, why: "elsewhere" });
    const here = standing.filter((step) => !step.folder);
    const { steps, unclear } = readAuthorship(here, folder, log);
    for (const { step, changes } of steps) {
      if (!changes) for (const { path } of step.files) plan.leftOut.push({ path, why: "noSnapshot" });
      const epoch = headMoves.filter((seq) => seq < step.of).length;
      for (const change of changes ?? []) if (!unclear.has(change)) this.#epochs.set(change, epoch);
    }
    return unclear;
  }

  /** Lists the files that would still differ from the commit, so that the user can choose to commit them whole. */
  async #addUnclear(unclear: Map<Change, UnclearBecause>): Promise<void> {
    const { plan, folder, target } = this;
    const reasons = new Map<string, UnclearBecause>();
    for (const [change, why] of unclear) {
      if (groupOf(change) !== undefined || change.output) continue;
      for (const raw of [change.path, change.from ?? change.path]) reasons.set(raw, why);
    }
    const ignored = findIgnored([...reasons.keys()], folder.workspace);
    await pLimit(MAX_GIT_PROCESSES).map([...reasons], async ([raw, why]) => {
      const path = this.#fromRoot(raw);
      const { state } = this.#disk.at(raw);
      const current = holdsData(state) ? this.#readAllowed(raw, ignored.has(raw)) : undefined;
      if ((holdsData(state) && !current) || plan.entangled.has(path)) return;
      const entry = plan.committed.get(path);
      const planned = plan.versions.has(path) ? plan.versions.get(path) : entry && (await target.read(path, entry));
      const isSame = current && planned ? current.bytes.equals(planned.bytes) : current === planned;
      if (!isSame) plan.unclear.push({ path, why, current });
    });
  }

  /** Returns a file's current version, or notes why the file cannot be committed. */
  #readAllowed(raw: string, isIgnored: boolean): Version | undefined {
    const { plan, folder, target } = this;
    const path = this.#fromRoot(raw);
    const place = join(folder.workspace, readable(raw));
    const leaveOut = (why: LeftOutBecause): undefined => void plan.leftOut.push({ path, why });
    if (findRepository(dirname(place))?.root !== target.repository.root) return leaveOut("elsewhere");
    if (isIgnored) return leaveOut("ignored");
    if (!plan.committed.has(path) && folder.isPrivate(place)) return leaveOut("secret");
    return this.#versionOf(this.#disk.at(raw).state) ?? leaveOut("noSnapshot");
  }

  async #addFile(raw: string, track: Track, isIgnored: boolean): Promise<void> {
    const { plan, target } = this;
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

    const source = names.map((name) => this.#fromRoot(name)).find((name) => plan.committed.has(name));
    const entry = plan.committed.get(source ?? "");
    const current = this.#readAllowed(raw, isIgnored);
    if (!current) return;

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
