import { readFileSync, type Stats, statSync } from "node:fs";
import { join, resolve } from "node:path";
import type { FileVersion, Known } from "../../core/events/result.ts";
import type { Attachment } from "../../core/events.ts";
import type { AllowedCall } from "../../core/gate.ts";
import type { Kept } from "../../core/kept.ts";
import type { Effect, Outcome } from "../../core/tool.ts";
import type { RunningAgent } from "../../session/stages.ts";
import { pathsNamedBy } from "../../session/step-recorder.ts";
import { unifiedDiff } from "../../system/diff/diff.ts";
import { tolerate, UNREACHABLE } from "../../system/errors.ts";
import { decodeText } from "../../system/files/files.ts";
import { realPath } from "../../system/files/paths.ts";
import { stampOf } from "../../tools/text-file.ts";
import { isInside, shortPath } from "../../util/paths.ts";
import { describeFiles, type FileChange } from "./file-note.ts";
import type { Knowledge, Report } from "./knowledge.ts";
import { KnownTexts } from "./known-texts.ts";

const MAX_DIFFED_BYTES = 200_000;
const MAX_DIFFED_FILES = 20;
const DIFF_TIMEOUT_MS = 10;
/** A file that never stops changing, such as a server's log, must not add a note to every step. */
const MAX_REPORTS_PER_TURN = 5;
const NO_MORE_REPORTS = "These keep changing and are not reported again in this turn, so read them when you need them:";
const PRINTS_FILES = /(^|[;&|]\s*)(cat|head|tail|nl|sed -n)\s/;
/** The version marker of a file that does not exist. */
const GONE = "";

function statFile(path: string): Stats | undefined {
  const stats = tolerate(UNREACHABLE, () => statSync(path, { throwIfNoEntry: false }));
  return stats?.isFile() ? stats : undefined;
}

const stampOrGone = (stats?: Stats): string => (stats ? stampOf(stats) : GONE);

/** Finds the files that have changed since the model last saw them. */
export class FileNews {
  readonly #texts: KnownTexts;
  /** Changes that were found just before a call replaced the model's version of the file. */
  #found: FileChange[] = [];
  /** How often each file has been reported in this turn, since the model last used it. */
  readonly #reports = new Map<string, number>();

  constructor(
    private readonly agent: RunningAgent,
    private readonly knowledge: () => Knowledge,
  ) {
    const { checkout, conversationLog } = agent;
    this.#texts = new KnownTexts(join(checkout.settings.store, "outputs", `${conversationLog.root}-known`));
  }

  /** Records in the result which version of each file the call has shown or written. */
  async aroundCall({ parts }: AllowedCall, run: () => Promise<Outcome>): Promise<Outcome> {
    const paths = parts.flatMap(({ effect }) => this.#listFilesOf(effect));
    if (paths.length === 0) return run();
    const earlier = paths.map((path) => this.#compare(this.knowledge().files.get(path), true)?.change);
    const outcome = await run();
    if ((outcome.status ?? "ok") !== "ok") return outcome;
    const { seen } = outcome;
    const isWholeRead = parts[0]?.effect.kind === "read" && seen !== undefined && !seen.parts;
    if (!isWholeRead) this.#found.push(...earlier.filter((change) => change !== undefined));
    const versions = paths.map((path) => {
      this.#reports.delete(path);
      const version = this.#takeVersion(path);
      // If the versions differ, the file was saved again after the call read it.
      return seen?.path === path && seen.stamp !== version.stamp ? { path, stamp: seen.stamp } : version;
    });
    return { ...outcome, versions };
  }

  noteAttachments(attachments: Attachment[]): void {
    const { checkout, conversationLog } = this.agent;
    const names = attachments.map(({ name }) => name.replace(/:\d+(-\d+)?$|#[\w$.:]+$/, "")).filter(isFileName);
    const paths = names
      .map((name) => resolve(checkout.settings.workspace, name))
      .filter(statFile)
      .map(realPath);
    if (paths.length > 0)
      conversationLog.log.append({ type: "known", files: paths.map((path) => this.#takeVersion(path)) });
  }

  /** Reports the files that have changed. `hasJobs` says whether a background job has run since the last request. */
  async collect(hasJobs: boolean): Promise<Report> {
    const { files, sideEffects } = this.knowledge();
    const stale = [...files.values()].filter(
      ({ path, stamp }) =>
        stampOrGone(statFile(path)) !== stamp && (this.#reports.get(path) ?? 0) < MAX_REPORTS_PER_TURN,
    );
    // Search for secrets first, because a diff may contain one that was just added.
    if (stale.length > 0) await this.agent.project.secrets.search();
    const changes = this.#found.splice(0);
    const versions = stale.flatMap((known, index) => {
      const { version, change } = this.#compare(known, index < MAX_DIFFED_FILES) ?? {};
      if (change) changes.push(change);
      if (change) this.#reports.set(known.path, (this.#reports.get(known.path) ?? 0) + 1);
      const isByOthers = known.byOthers || change?.isOwn === false;
      return version ? { ...version, ...(isByOthers && { byOthers: true as const }) } : [];
    });
    const known: Known = versions.length > 0 ? { files: versions } : {};
    for (const [path, { isRemoved, seq }] of sideEffects) {
      known.changes = Math.max(known.changes ?? 0, seq);
      if (!files.has(path))
        changes.push({ name: this.#nameOf(path), what: isRemoved ? "deleted" : "changed", isOwn: true });
    }
    if (this.#texts.isFull) this.#saveTexts();
    const { news, withoutDiff } = describeFiles(changes, hasJobs);
    const restless = stale.filter(({ path }) => this.#reports.get(path) === MAX_REPORTS_PER_TURN);
    if (restless.length > 0)
      news.push(`${NO_MORE_REPORTS} ${restless.map(({ path }) => this.#nameOf(path)).join(", ")}`);
    // The model has not seen these versions, so no later diff may start from them.
    for (const version of versions) if (withoutDiff.has(this.#nameOf(version.path))) version.text = undefined;
    return { news, known };
  }

  listKept(): Kept[] {
    const changed = [...this.knowledge().files.values()].filter(({ byOthers }) => byOthers);
    const names = changed.map(({ path, stamp }) => this.#nameOf(path) + (stamp === GONE ? " (deleted)" : ""));
    const heading = "Someone else has changed these files since you last used them. Read them before you change them:";
    return [{ heading, text: names.join(", "), isRepeated: true }];
  }

  endTurn(): void {
    this.#reports.clear();
    if (this.agent.profile) return;
    // Record the new versions of the files that a hook changed. The model has already seen those changes as a diff.
    const { changedByHook, files: known } = this.knowledge();
    const taken = [...changedByHook].map((path) => this.#takeVersion(path));
    const files = taken.filter(({ path, stamp }) => known.get(path)?.stamp === stamp);
    if (files.length > 0) this.agent.conversationLog.log.append({ type: "known", files });
    this.#saveTexts();
  }

  #saveTexts(): void {
    this.#texts.save([...this.knowledge().files.values()].map(({ text }) => text));
  }

  #listFilesOf(effect: Effect): string[] {
    if (effect.kind === "write") return [effect.path];
    if (effect.kind === "read") return statFile(effect.path) ? [effect.path] : [];
    if (effect.kind !== "command" || effect.background || !PRINTS_FILES.test(effect.line)) return [];
    const { workspace } = this.agent.checkout.settings;
    const named = new Set(
      pathsNamedBy(effect, workspace).filter((path) => isInside(path, workspace) && isFileName(path)),
    );
    // Skip files that the model has already seen. The command may also change them, and that must still be noticed.
    return [...named]
      .filter(statFile)
      .map(realPath)
      .filter((path) => !this.knowledge().files.has(path));
  }

  /**
   * Compares a file with the version that the model knows. Returns undefined if it is untouched, and no `change` if
   * there is nothing to report.
   */
  #compare(
    known: FileVersion | undefined,
    wantsDiff: boolean,
  ): { version: FileVersion; change?: FileChange } | undefined {
    const stats = known && statFile(known.path);
    if (!known || stampOrGone(stats) === known.stamp) return undefined;
    const { path } = known;
    const version = this.#takeVersion(path);
    if (version.text !== undefined && version.text === known.text) return { version };
    const name = this.#nameOf(path);
    const isOwn = this.knowledge().findOwnCall(stats?.ctimeMs) !== undefined;
    if (!stats)
      return this.knowledge().wasRemovedByName(path)
        ? { version }
        : { version, change: { name, what: "deleted", isOwn } };
    if (known.stamp === GONE) return { version, change: { name, what: "created again", isOwn } };
    const before = wantsDiff ? this.#texts.get(known.text) : undefined;
    const after = this.#texts.get(version.text);
    if (before === undefined || after === undefined) return { version, change: { name, what: "changed", isOwn } };
    const diff = unifiedDiff(name, this.agent.project.secrets.mask(before), after, DIFF_TIMEOUT_MS);
    return diff ? { version, change: { name, what: "changed", isOwn, diff } } : { version };
  }

  /**
   * Records a file's current version. It includes the file's text, with secrets masked, only if the model may read the
   * file without approval.
   */
  #takeVersion(path: string): FileVersion {
    const stats = statFile(path);
    const version = { path, stamp: stampOrGone(stats) };
    // Check the permission again, because the path may have become a link to another file.
    if (!stats || stats.size > MAX_DIFFED_BYTES || !this.agent.mayShow({ named: path, path: realPath(path) }))
      return version;
    const bytes = tolerate(UNREACHABLE, () => readFileSync(path));
    const text = bytes && decodeText(bytes);
    if (text === undefined || /[\0\ufffd]/.test(text)) return version;
    return { ...version, text: this.#texts.add(this.agent.project.secrets.mask(text.replaceAll("\r\n", "\n"))) };
  }

  #nameOf(path: string): string {
    return shortPath(path, this.agent.checkout.settings.workspace);
  }
}

/**
 * Whether an attachment's name can be a file name. It may instead be a command or a resource, which no file system
 * would accept.
 */
const isFileName = (name: string): boolean => name.length < 1000 && !name.includes("\0");
