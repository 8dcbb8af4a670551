import type { Verdict } from "../core/approval.ts";
import type { InputEffect } from "../core/tool.ts";
import { judgeCommand, usesSandbox } from "./commands.ts";
import type { PolicyContext } from "./context.ts";

/**
 * Judges what the model types into a job. No rule allows it, because its meaning depends on the program. That program
 * may be a shell, so a line that would be refused or dangerous as a command is treated the same way here.
 */
export function judgeInput({ unsent, text, sandboxed }: InputEffect, context: PolicyContext): Omit<Verdict, "mode"> {
  const { mode } = context;
  const typed = (unsent + text).replace(/\r\n?/g, "\n").replace(/(?![\n\t])\p{Cc}/gu, "\n");
  // Each line is also judged alone, because a line that is not shell syntax could hide the next one.
  const lines = [...new Set([typed, ...typed.split("\n")])].filter((line) => line.trim());
  const asCommands = lines.map((line) => judgeCommand({ kind: "command", line }, context));
  const objection =
    asCommands.find(({ action }) => action === "deny") ??
    asCommands.find(({ reason }) => reason === "dangerous" || reason === "secret");
  if (objection) return { ...objection, parts: undefined, sandboxed };
  if (mode === "full") return { action: "allow", reason: "fullMode", sandboxed };
  if (mode === "plan") return { action: "ask", reason: "planMode", sandboxed };
  if (sandboxed && usesSandbox(context)) return { action: "allow", reason: "sandbox", sandboxed };
  return { action: "ask", reason: "runsInput", sandboxed };
}
