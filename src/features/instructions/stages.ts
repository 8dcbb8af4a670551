import { resolve } from "node:path";
import type { Gate } from "../../core/gate.ts";
import { runCalls } from "../../core/gate.ts";
import type { Log } from "../../core/log.ts";
import type { Effect } from "../../core/tool.ts";
import type { RunningAgent, Stages } from "../../session/stages.ts";
import { pathsNamedBy } from "../../session/step-recorder.ts";
import type { Instructions } from "./instructions.ts";
import { SkillsInUse } from "./skills-in-use.ts";
import { kindOf } from "./walk.ts";

const ASKS_TO_REMEMBER =
  /\b(?:remember|memori[sz]e|memory|from now on|in (?:the )?future)\b|记住|记下|记忆|记得|以后|今后/i;
const REPLACES_FILES =
  /\b(git|gh|jj|hg|svn)\b.*\b(checkout|switch|pull|merge|rebase|reset|restore|revert|stash|cherry-pick|apply|am|update|edit|new)\b|\b(AGENTS|CLAUDE)\b/s;

/** Expands skills, and sends a folder's instructions when the model first works in that folder. */
export function createInstructionStages(agent: RunningAgent, instructions: Instructions): Stages {
  const { conversationLog, checkout } = agent;
  const { workspace } = checkout.settings;
  const skills = conversationLog.follow(() => new SkillsInUse());
  const pending = new Set<string>();
  /**
   * A skill whose embedded shell commands have not run yet. They run only after the hooks have accepted the message.
   */
  let unfilled: ReturnType<Instructions["briefFor"]>;
  let mayAskToRemember = false;

  async function visit(path: string): Promise<void> {
    for (const block of await instructions.blocksFor(resolve(workspace, path))) pending.add(block);
  }

  function tellModel(): void {
    const { log, history } = conversationLog;
    // Checks the history, so that instructions that an undo or a compaction removed are sent again.
    const isKnown = (block: string): boolean =>
      history.entries.some(({ message }) => message.role === "user" && message.text.includes(`${block}\n`));
    const news = log.mask([...pending]).filter((block) => !isKnown(block));
    pending.clear();
    if (news.length === 0) return;
    const intro = "You now work where these apply too. The nearest instructions win over the project's.";
    log.append({ type: "note", text: [intro, ...news].join("\n\n") });
  }

  return {
    instructions: () => instructions.text,
    notes() {
      // A small model would copy the note's paths into its calls.
      const isDue = mayAskToRemember && !agent.models().main.isSmall;
      mayAskToRemember = false;
      return isDue ? [{ text: instructions.memoryNote }] : [];
    },
    keep: () => skills().listKept(),
    call: {
      async around({ parts }, run) {
        const outcome = await run();
        if (parts.some(({ effect }) => mayChangeInstructions(effect))) await instructions.refresh();
        for (const path of parts.flatMap(({ effect }) => listPaths(effect, workspace))) await visit(path);
        return outcome;
      },
    },
    turn: {
      async expand(message, typed) {
        mayAskToRemember = ASKS_TO_REMEMBER.test(typed);
        const skill = instructions.briefFor(typed, conversationLog.id);
        unfilled = skill?.lines.length ? skill : undefined;
        return skill && (unfilled ? message : { ...message, brief: skill.text([]), skill: skill.path });
      },
      async accept({ attachments = [], brief }, signal) {
        const skill = brief === undefined ? unfilled : undefined;
        unfilled = undefined;
        for (const { name } of attachments) await visit(name);
        const text = skill?.text(await runShellLines(skill.lines, agent.gate(), conversationLog.log, signal));
        if (text && !signal.aborted)
          conversationLog.addMessage({ text: "", brief: text, skill: skill?.path, steering: true });
      },
      beforeRequest: tellModel,
    },
  };
}

/**
 * Reading all instructions after every command would slow each step, so only a command that can replace tracked files
 * counts. The model knows what it wrote with a file tool.
 */
function mayChangeInstructions(effect: Effect): boolean {
  return effect.kind === "command" && REPLACES_FILES.test(effect.line);
}

function listPaths(effect: Effect, workspace: string): string[] {
  if (effect.kind === "read" || effect.kind === "write") return [effect.path];
  if (effect.kind !== "command") return [];
  return [effect.folder ?? workspace, ...pathsNamedBy(effect, workspace).filter(kindOf)];
}

/** Runs a skill's shell commands like the model's own: they are checked for permission, recorded for undo and shown. */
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
