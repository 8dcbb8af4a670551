import { join } from "node:path";
import type { EventOf, Rehearsal } from "../../core/events.ts";
import type { Stage } from "../../core/gate.ts";
import type { Log } from "../../core/log.ts";
import { cutMiddle } from "../../core/text.ts";
import type { CommandEffect, Effect, Outcome, Run } from "../../core/tool.ts";
import { PLATFORM } from "../../host/platform.ts";
import type { Foreseen } from "../../host/rehearsal/rehearse.ts";
import { changedFiles } from "../../host/snapshots/describe.ts";
import { rehearsal as phrases } from "../../i18n/rehearsal.ts";
import type { Services } from "../services.ts";
import { pathsNamedBy, type Snapshots } from "./snapshots.ts";

interface Rehearsed {
  rehearsal: Rehearsal;
  foreseen: Foreseen[];
}

const LOGGED = { files: 200, output: 10_000, diff: 60_000 };
const SHOWN_OUTPUT = 200_000;

/** Offers to rehearse a command. If it then runs, what was foreseen is saved first, and compared afterwards. */
export function rehearsalStage(services: Services, snapshots: Snapshots, log: Log): Stage {
  /** A command that the user edits is another effect, and was not rehearsed. */
  const known = new WeakMap<Effect, Rehearsed>();

  async function rehearse(
    call: string,
    effect: CommandEffect,
    { signal, show }: Omit<Run, "sandboxed">,
  ): Promise<Rehearsal> {
    const { settings, folders, sandbox, processes, isPrivate } = services;
    const setting = {
      ...settings,
      roots: folders.recorded.map(({ workspace }) => workspace),
      layout: sandbox.planner.plan(),
      namedPaths: pathsNamedBy(effect, settings.workspace),
      layers: join(settings.store, "rehearsals"),
      processes,
      isPrivate,
    };
    const host = await import("../../host/rehearsal/rehearse.ts");
    const rehearsed = await host.rehearse(effect, setting, { signal, show: (tail) => show(log.mask(tail)) });
    known.set(effect, rehearsed);
    const { files, output, diff = "", ...rest } = log.mask(rehearsed.rehearsal);
    log.append({
      type: "rehearsal",
      call,
      ...rest,
      files: files.slice(0, LOGGED.files),
      output: cutMiddle(output, LOGGED.output),
      diff: cutMiddle(diff, LOGGED.diff),
    });
    return { ...rest, files, diff, output: cutMiddle(output, SHOWN_OUTPUT) };
  }

  async function compare(
    { rehearsal, foreseen }: Rehearsed,
    outcome: Outcome,
    changes: EventOf<"changes">[],
  ): Promise<void> {
    // A run that has not ended by itself says nothing of the other.
    if (rehearsal.exitCode === undefined || outcome.exitCode === undefined) return;
    const real = changes.flatMap(({ folder, record }) => {
      const { store, prefix } = services.folders.at(folder);
      return changedFiles((record && store.findRecord(record)) || [], prefix);
    });
    const files = await (await import("../../host/rehearsal/compare.ts")).compareFiles(foreseen, real);
    const exitCodes: [number, number] | undefined =
      rehearsal.exitCode === outcome.exitCode ? undefined : [rehearsal.exitCode, outcome.exitCode];
    if (exitCodes || [files.unforeseen, files.missing, files.otherContent].some(({ length }) => length > 0))
      log.append({ type: "notice", about: "unlikeRehearsal", exitCodes, ...files });
  }

  return {
    async describe({ call, effect }) {
      if (effect.kind !== "command") return {};
      if (PLATFORM !== "linux") return { noRehearsal: phrases.linuxOnly };
      if (await services.sandbox.check()) return { noRehearsal: phrases.needsSandbox };
      const rehearseFirst = services.settings.config.permissions?.rehearse;
      return { rehearse: (run) => rehearse(call.id, effect, run), rehearseFirst };
    },
    async around({ effect, decision }, run) {
      const rehearsed = known.get(effect);
      if (!rehearsed) return run();
      const atRisk = rehearsed.foreseen.filter(({ change }) => change !== "added");
      snapshots.atRisk.set(effect, atRisk);
      const running = run();
      const changes = await snapshots.changesDuring(decision, () => running);
      await compare(rehearsed, await running, changes);
      return running;
    },
  };
}
