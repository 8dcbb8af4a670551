import { execFileSync } from "node:child_process";
import { COMMANDS } from "../../src/features/index.ts";
import { submit } from "../../src/session/commands/submit.ts";
import { TextPrompter } from "../../src/session/commands/text-prompter.ts";

/** Runs slash commands in a bench's conversation. `answers` stands in for the user, as in `{ pick, ask }`. */
export function commandsIn({ workspace, conversation }, answers = undefined) {
  return async (text) => {
    const said = [];
    const prompter = new TextPrompter("en", (line) => said.push(line));
    if (answers) Object.assign(prompter, { canAsk: true }, answers);
    const session = { frontEnd: "acp", language: "en", commands: COMMANDS, workspace, conversation, prompter };
    await submit({ ...session, busy: conversation.busy, report() {} }, { text });
    return said.join("\n");
  };
}

export const shIn = (work) => (line) =>
  execFileSync("sh", ["-ec", line], { cwd: work.root, encoding: "utf8", stdio: "pipe" });

export const INIT_REPOSITORY =
  "git init -q -b main; git config user.name test; git config user.email test@example.invalid; git add -A; git commit -q --allow-empty -m 'feat: start'";
