import { resolve } from "node:path";
import { setImmediate } from "node:timers/promises";
import type { CheckRun } from "../../core/events/receipt.ts";
import type { Command, Start, Starter } from "../../sandbox/shell.ts";
import type { Agent } from "../../session/agent.ts";
import { toCopy } from "../../util/copy-paths.ts";
import { overlaps, wayTo } from "../../util/paths.ts";
import { phraseOf } from "../../util/phrase.ts";
import { type CheckSite, findChecks } from "./checks/find.ts";
import { judgeCheck } from "./checks/judge.ts";
import { resolveScript } from "./checks/package-script.ts";
import { Probe, type Probed } from "./checks/probe.ts";
import { findEarlierTestCount, hasUnreachedTests } from "./missing-tests.ts";
import { identifyFiles, listChangedAfter } from "./staleness.ts";
import { texts } from "./texts.ts";

interface Running {
  sites: CheckSite[];
  start: Start;
  startSeq: number;
}

const ELSEWHERE = { state: "unknown", why: "elsewhere" } as const;
const MAX_FILES_LOGGED = 200;
/** The exit code that `timeout` uses. It is recorded for a check that had to be stopped, which counts as not passed. */
const STOPPED = 124;

/** Logs a `check` event for each check that a conversation's commands run, those of its subagents too. */
export class CheckRecorder {
  readonly #running = new Set<Running>();
  readonly #logging = new Set<Promise<void>>();

  /** `named` are the commands that the user has named as checks. */
  constructor(
    private readonly agent: Agent,
    private readonly named: readonly string[],
  ) {}

  async start(shell: Starter, line: string, start: Start): Promise<Command> {
    const sites = findChecks(line, this.named);
    if (sites.length === 0) return shell.start(line, start);
    const { folders, sandbox } = this.agent.checkout;
    const probe = this.#orWarn(() => new Probe(sites, start.sandboxed ? sandbox : undefined));
    const running = { sites, start, startSeq: this.agent.conversationLog.log.nextSeq };
    if (!probe) {
      this.#logUnfinished(running);
      return shell.start(line, start);
    }
    const before = this.#orWarn(() => identifyFiles(folders));
    const command = await shell
      .start(line, { ...start, script: probe.rewrite(line), onOutput: probe.addOutput })
      .catch((error) => {
        probe.discard();
        throw error;
      });
    this.#running.add(running);
    void command.exited.then(() => {
      this.#running.delete(running);
      const logging = this.#log(probe, command, running, before).catch((error) => this.#warn(error));
      this.#logging.add(logging);
      return logging.then(() => this.#logging.delete(logging));
    });
    return command;
  }

  /** Resolves once the checks of every command that has ended are logged. */
  async settled(): Promise<void> {
    await Promise.all(this.#logging);
  }

  /** Logs the checks that are still running in the background when the turn ends. They have no result yet. */
  logStillRunning(): void {
    for (const running of this.#running) this.#logUnfinished(running);
    this.#running.clear();
  }

  async #log(
    probe: Probe,
    command: Command,
    { start, startSeq }: Running,
    before: CheckRun["fileStates"],
  ): Promise<void> {
    const { folders } = this.agent.checkout;
    const endedAt = Date.now() - 1;
    const probed = probe.collect();
    if (probed.length === 0) return;
    // Wait until the step has started its own file scan, so that the check can reuse that scan.
    await setImmediate();
    await folders.scanSince(endedAt);
    const fileStates = before && identifyFiles(folders);
    const changedAfter = listChangedAfter(probed, before, folders);
    for (const [i, each] of probed.entries()) {
      const status = each.status ?? (command.timedOut && !each.site.isUnobserved ? STOPPED : undefined);
      const changed = changedAfter[i]?.slice(0, MAX_FILES_LOGGED);
      const run = await this.#doubtPass(this.#describe({ ...each, status }, start), each.outputs);
      this.#append({ ...run, startSeq, fileStates, changedAfter: changed?.length ? changed : undefined });
    }
  }

  /** Marks a passing test run as unknown if it ran fewer tests than before, or ended before reaching some tests. */
  async #doubtPass(run: CheckRun, outputs: string[]): Promise<CheckRun> {
    if (run.state !== "passed" || run.kind !== "test") return run;
    const { checkout, conversationLog } = this.agent;
    const ranBefore = await findEarlierTestCount(run, () => conversationLog.read(), checkout.folders);
    if (ranBefore) return { ...run, state: "unknown", why: "fewerTests", ranBefore };
    const folder = resolve(checkout.settings.workspace, run.folder ?? ".");
    return hasUnreachedTests(run, outputs, folder) ? { ...run, state: "unknown", why: "testsNotReached" } : run;
  }

  #logUnfinished({ sites, start }: Running): void {
    for (const site of sites)
      this.#append(this.#describe({ site, outputs: [], isOutputHidden: true, startedAt: 0, endedAt: 0 }, start));
  }

  #append(run: CheckRun): void {
    this.agent.conversationLog.log.append({ type: "check", ...run });
  }

  #describe(probed: Probed, start: Start): CheckRun {
    const { checkout } = this.agent;
    const { workspace, copy } = checkout.settings;
    const { command, kind, rerun } = probed.site;
    // In a copy of the workspace, a command sees the original's path.
    const folder = toCopy(resolve(probed.folder ?? start.folder ?? workspace), copy);
    const { scopes, ...trust } = resolveScript(probed.site, folder);
    // Ignore a check that ran outside the workspace, for example in another copy, because it says nothing about these
    // files.
    const isHere = checkout.folders.roots.some((root) => overlaps(folder, root));
    return {
      command,
      kind,
      ...(isHere ? judgeCheck({ kind, ...trust }, probed) : ELSEWHERE),
      folder: folder === workspace ? undefined : wayTo(folder, workspace),
      rerun,
      sandboxed: start.sandboxed || undefined,
      scopes,
    };
  }

  /** Runs `work`, and turns an error into a warning, so that a full disk cannot stop a command from running. */
  #orWarn<Value>(work: () => Value): Value | undefined {
    try {
      return work();
    } catch (error) {
      this.#warn(error);
      return undefined;
    }
  }

  #warn(error: unknown): void {
    this.agent.project.warn(texts.notRecorded(phraseOf(error)));
  }
}
