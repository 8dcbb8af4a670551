import type { UserMessage } from "../core/events.ts";
import { type Gate, runCalls } from "../core/gate.ts";
import type { Log } from "../core/log.ts";
import type { ConversationLog } from "./conversation-log.ts";
import type { Services } from "./services.ts";

export interface SkillCall {
  /** With the skill's text, unless that has to wait for its shell lines. */
  message: UserMessage;
  /** Present if it has. Runs them, and gives the text. */
  runLines?(gate: Gate, signal: AbortSignal): Promise<string>;
}

/** What a message becomes if `typed` calls a skill or a command file. Any other stays as it is. */
export function skillCallIn(
  message: UserMessage,
  typed: string,
  { services, conversationLog }: { services: Services; conversationLog: ConversationLog },
): SkillCall {
  const skill = message.brief === undefined ? services.instructions.briefFor(typed, conversationLog.id) : undefined;
  if (!skill) return { message };
  if (skill.lines.length === 0) return { message: { ...message, brief: skill.text([]) } };
  return {
    message,
    runLines: async (gate, signal) => skill.text(await runShellLines(skill.lines, gate, conversationLog.log, signal)),
  };
}

/** They run as the model's own commands would: judged, asked about, recorded for undo and shown. */
async function runShellLines(lines: string[], gate: Gate, log: Log, signal: AbortSignal): Promise<string[]> {
  const calls = lines.map((command, i) => ({
    id: `line_${log.nextSeq}_${i}`,
    name: "run_command",
    arguments: JSON.stringify({ command }),
  }));
  log.append({ type: "reply", text: "", calls, usage: {}, bySkill: true });
  const results = await runCalls(calls, gate, log, signal);
  return results.map(({ status, text }, i) => {
    if (status !== "ok") return `[\`${lines[i]}\` ${text}]`;
    return text === "exit code 0" ? "(no output)" : text;
  });
}
