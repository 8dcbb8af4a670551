import type { Changes } from "../../core/events.ts";
import type { Stage } from "../../core/gate.ts";
import type { Log } from "../../core/log.ts";
import { mayChangeAnything } from "../../core/tool.ts";
import type { Recorder } from "../../host/snapshots/recorder.ts";

/** Records what a call changes, for undo. */
export const snapshotStage = (recorder: Recorder, log: Log): Stage => ({
  around({ effect, decision, signal }, run) {
    const report = (changes: Changes): void => void log.append({ type: "changes", of: decision, ...changes });
    if (effect.kind === "write") return recorder.aroundWrite(effect.path, run, report);
    return mayChangeAnything(effect) ? recorder.aroundCommand(signal, run, report) : run();
  },
});
