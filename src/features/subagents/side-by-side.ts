import pLimit from "p-limit";
import { changedNote } from "../../core/messages.ts";
import { Jobs } from "../../sandbox/jobs.ts";
import type { Agent } from "../../session/agent.ts";
import { applyCopy, planApply } from "../../session/apply-copy.ts";
import type { ConversationLog } from "../../session/conversation-log.ts";
import { type NewCopy, openNewCopy } from "../../session/copies.ts";
import { StepRecorder } from "../../session/step-recorder.ts";
import { changesPackageList, listLeft } from "../../snapshots/copies/merge.ts";
import { phraseOf } from "../../util/phrase.ts";
import { texts } from "./texts.ts";

/** Creates the separate state that a subagent needs to work in a copy of the workspace. */
export type Place = (log: ConversationLog) => Pick<Agent, "checkout" | "steps" | "jobs">;

export interface Merged<Ending> {
  finished: Ending;
  /** A note for the model that says which changes were merged into the workspace, or why none were. */
  note: string;
  isLost?: boolean;
}

const MAX_CONFLICTS_NAMED = 20;

/** Runs subagents that edit at the same time, each in a copy, and merges their work in the order of their calls. */
export class SideBySide {
  /**
   * Runs copying and merging one at a time, because a copy must not be made while a merge is changing the workspace.
   */
  readonly #alone = pLimit(1);
  #lastMerge: Promise<unknown> = Promise.resolve();

  constructor(private readonly parent: Agent) {}

  /** Runs a subagent in a copy. If no copy can be made, calls `inPlace` after the earlier subagents have finished. */
  run<Ending>(
    call: string,
    signal: AbortSignal,
    work: (place: Place) => Promise<Ending>,
    inPlace: () => Promise<Merged<Ending>>,
  ): Promise<Merged<Ending>> {
    const earlier = this.#lastMerge;
    const result = (async (): Promise<Merged<Ending>> => {
      const made = await this.#makeCopy(signal);
      if (!made) return earlier.then(() => this.#alone(inPlace));
      const { checkout } = made;
      const jobs = new Jobs();
      const place: Place = (log) => ({ checkout, jobs, steps: new StepRecorder(checkout, jobs, log) });
      const finished = await work(place).finally(() => checkout.close());
      await earlier;
      return { finished, ...(await this.#alone(() => this.#merge(made, call))) };
    })();
    this.#lastMerge = Promise.allSettled([earlier, result]);
    return result;
  }

  async #makeCopy(signal: AbortSignal): Promise<NewCopy | undefined> {
    const { checkout, project } = this.parent;
    try {
      const made = await this.#alone(() => openNewCopy(checkout, "work", { signal }));
      await made.checkout.copy?.prepare();
      return made;
    } catch (error) {
      signal.throwIfAborted();
      project.warnOnce(texts.oneAtATime(phraseOf(error)));
      return undefined;
    }
  }

  /**
   * Merges a subagent's changes. Interrupted work is merged too, just as it would remain if the subagent had edited the
   * workspace directly.
   */
  async #merge({ copy, discard }: NewCopy, call: string): Promise<Omit<Merged<never>, "finished">> {
    const { checkout, conversationLog, project } = this.parent;
    try {
      const plan = await planApply(copy, checkout);
      const paths = plan.conflicts.slice(0, MAX_CONFLICTS_NAMED).map(({ path }) => path);
      if (paths.length > 0) throw new Error(`they conflict with earlier changes to ${paths.join(", ")}`);
      const step = conversationLog.read().findLast((event) => event.type === "decision" && event.call === call);
      // Record the merge like a command, so that its changes are checked against the paths that the user has protected.
      const changes =
        plan.changes.length > 0 ? [applyCopy(copy, plan, this.parent, step?.seq ?? 0, { byCommand: true })] : [];
      const left = [...plan.leftOut, ...listLeft(plan.theirs)];
      const caveats = [
        left.length > 0 &&
          `These changes were not merged, and stay in the copy "${copy.name}": ${left.slice(0, MAX_CONFLICTS_NAMED).join(", ")}.`,
        changesPackageList(plan) && "Packages that it installed stayed there, so install them again.",
        copy.hasOwnCommits && "Its commits and branches stayed there; the files are here, uncommitted.",
      ];
      if (copy.hasOwnCommits || left.length > 0) await copy.shrink();
      else await discard();
      const told = ["It worked in a copy, now merged. Check the combined result.", ...caveats.filter(Boolean)];
      return {
        note:
          changes.length > 0 || left.length > 0
            ? `${changes.length > 0 ? changedNote(changes) : ""}\n[${told.join(" ")}]`
            : "",
      };
    } catch (error) {
      await copy.shrink();
      project.warn(texts.notMerged(copy.name));
      const note = `\n[It worked in a copy, and none of its changes were merged: ${phraseOf(error).en}. Make them here, or delegate this task again on its own.]`;
      return { note, isLost: true };
    }
  }
}
