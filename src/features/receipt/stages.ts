import { mayChangeUsersFiles } from "../../core/events/changes.ts";
import { type Event, startsTurn } from "../../core/events.ts";
import { listEventsInEffect } from "../../core/undone.ts";
import type { Agent } from "../../session/agent.ts";
import type { Stages, TurnStage } from "../../session/stages.ts";
import { endsInKill } from "../../session/unfinished-log.ts";
import { isFailedWrite } from "./failed-writes.ts";
import { markPassingChecks } from "./passing-checks.ts";
import { checkStateOf, nameCheck } from "./state.ts";

export function createReceiptStages(agent: Agent): Stages {
  const state = checkStateOf(agent);
  for (const command of agent.checkout.settings.config.checks?.commands ?? []) nameCheck(agent, command);
  return {
    wrapShell: (shell) => ({
      async start(line, start) {
        const { CheckRecorder } = await import("./check-recorder.ts");
        state.recorder ??= new CheckRecorder(state.agent ?? agent, state.named);
        return state.recorder.start(shell, line, start);
      },
    }),
    call: markPassingChecks(state.named),
    turn: agent.profile ? undefined : createTurnStage(agent),
    async afterKill() {
      const events = listEventsInEffect(agent.conversationLog.read());
      const last = events.findLast((event) => startsTurn(event) || event.type === "receipt" || callsForReceipt(event));
      if (endsInKill(events) && last && callsForReceipt(last)) await (await import("./api.ts")).logReceipt(agent);
    },
  };
}

const callsForReceipt = (event: Event): boolean =>
  event.type === "check" || isFailedWrite(event) || (event.type === "changes" && mayChangeUsersFiles(event));

function createTurnStage(agent: Agent): TurnStage {
  let isDue = false;
  agent.conversationLog.log.events.listen((event) => {
    isDue ||= callsForReceipt(event);
  });
  return {
    async begin() {
      isDue = false;
    },
    async finish(ending) {
      const { recorder } = checkStateOf(agent);
      await recorder?.settled();
      recorder?.logStillRunning();
      if (isDue) await (await import("./api.ts")).logReceipt(agent);
      return ending;
    },
  };
}
