import { join } from "node:path";
import type { Rehearsal } from "../../core/events/changes.ts";
import type { EventOf } from "../../core/events.ts";
import type { Stage } from "../../core/gate.ts";
import type { CommandEffect, Effect, Outcome, Run } from "../../core/tool.ts";
import type { Agent } from "../../session/agent.ts";
import { pathsNamedBy } from "../../session/step-recorder.ts";
import { changedFiles } from "../../snapshots/describe.ts";
import { PLATFORM } from "../../system/platform.ts";
import { cutMiddle } from "../../util/text.ts";
import { rehearsalTexts } from "../../views/texts/rehearsal.ts";
import type { Foreseen } from "./foreseen.ts";
import { texts } from "./texts.ts";

interface Rehearsed {
  rehearsal: Rehearsal;
  foreseen: Foreseen[];
}

const MAX_LOGGED = { files: 200, output: 10_000, diff: 60_000 };
const SHOWN_OUTPUT = 200_000;

/**
 * Offers to rehearse a command. If it then runs, the predicted files are backed up first, and the results are compared.
 */
export function rehearsalStage({ project, checkout, steps, conversationLog: { log } }: Agent): Stage {
  /**
   * The rehearsal of each command. A command that the user edited is a new effect object, so it does not count as
   * rehearsed.
   */
  const known = new WeakMap<Effect, Rehearsed>();

  async function rehearse(
    call: string,
    effect: CommandEffect,
    { signal, show }: Omit<Run, "sandboxed">,
  ): Promise<Rehearsal> {
    const { settings, folders, sandbox, isPrivate } = checkout;
    const setting = {
      ...settings,
      roots: folders.recorded.map(({ workspace }) => workspace),
      layout: sandbox.planner.plan(),
      namedPaths: pathsNamedBy(effect, settings.workspace),
      layers: join(settings.store, "rehearsals"),
      processes: project.processes,
      isPrivate,
    };
    const host = await import("./rehearse.ts");
    const rehearsed = await host.rehearse(effect, setting, { signal, show: (tail) => show(log.mask(tail)) });
    known.set(effect, rehearsed);
    const { files, output, diff = "", ...rest } = log.mask(rehearsed.rehearsal);
    log.append({
      type: "rehearsal",
      call,
      ...rest,
      files: files.slice(0, MAX_LOGGED.files),
      output: cutMiddle(output, MAX_LOGGED.output),
      diff: cutMiddle(diff, MAX_LOGGED.diff),
    });
    return { ...rest, files, diff, output: cutMiddle(output, SHOWN_OUTPUT) };
  }

  async function compare(
    { rehearsal, foreseen }: Rehearsed,
    outcome: Outcome,
    changes: EventOf<"changes">[],
  ): Promise<void> {
    // If either run was stopped early, the two cannot be compared.
    if (rehearsal.exitCode === undefined || outcome.exitCode === undefined) return;
    const real = changes.flatMap(({ folder, record }) => {
      const { store, prefix } = checkout.folders.at(folder);
      const recorded = record ? store.findRecord(record) : undefined;
      return changedFiles(recorded ?? [], prefix);
    });
    const files = await (await import("./compare.ts")).compareFiles(foreseen, real);
    const exitCodes: [number, number] | undefined =
      rehearsal.exitCode === outcome.exitCode ? undefined : [rehearsal.exitCode, outcome.exitCode];
    if (exitCodes || [files.unforeseen, files.missing, files.otherContent].some(({ length }) => length > 0))
      log.append({ type: "notice", about: "unlikeRehearsal", exitCodes, ...files });
  }

  return {
    async describe({ call, effect }) {
      if (effect.kind !== "command") return {};
      if (PLATFORM !== "linux") return { noRehearsal: rehearsalTexts.linuxOnly };
      if (await checkout.sandbox.check()) return { noRehearsal: texts.needsSandbox };
      const rehearseFirst = checkout.settings.config.permissions?.rehearse;
      return { rehearse: (run) => rehearse(call.id, effect, run), rehearseFirst };
    },
    async around({ effect, decision }, run) {
      const rehearsed = known.get(effect);
      if (!rehearsed) return run();
      const atRisk = rehearsed.foreseen.filter(({ change }) => change !== "added");
      steps.atRisk.set(effect, atRisk);
      const running = run();
      const changes = await steps.changesDuring(decision, () => running);
      await compare(rehearsed, await running, changes);
      return running;
    },
  };
}
