import { onExit } from "signal-exit";
import manifest from "../../package.json" with { type: "json" };
import { messageOf } from "../core/text.ts";
import { reportPluginError } from "../extensions/plugin-errors.ts";
import { printError, printLine } from "../frontends/output.ts";
import { cli } from "../i18n/cli.ts";
import { UserError } from "../i18n/phrase.ts";
import { type Command, type Invocation, languageIn, readArguments } from "./arguments.ts";

/** Gives the exit code, or the command that the user has chosen to go on with. */
type Run = (invocation: Invocation) => Promise<number | Command>;

/** Each is loaded only when it runs, so that no command pays for another's libraries. */
const COMMANDS: Record<Command | "chat", () => Promise<Run>> = {
  chat: async () => (await import("./chat/chat.ts")).chat,
  demo: async () => (await import("./demo/demo.ts")).demo,
  workflow: async () => (await import("./commands/workflow.ts")).workflow,
  completions: async () => (await import("./commands/completions.ts")).completions,
  doctor: async () => (await import("./commands/doctor.ts")).doctor,
  models: async () => (await import("./commands/models.ts")).models,
  sessions: async () => (await import("./commands/sessions.ts")).sessions,
  trace: async () => (await import("./commands/trace.ts")).trace,
  export: async () => (await import("./commands/export.ts")).exportConversation,
  diff: async () => (await import("./commands/diff.ts")).diff,
  why: async () => (await import("./commands/why.ts")).why,
  undo: async () => (await import("./commands/undo.ts")).undoOrRedo,
  redo: async () => (await import("./commands/undo.ts")).undoOrRedo,
  trust: async () => (await import("./commands/trust.ts")).trust,
  mcp: async () => (await import("./commands/mcp.ts")).mcp,
  acp: async () => (await import("../frontends/acp/server.ts")).acp,
};

// In a console with no title, Node can abort when anything imports `node:process`, unless a title has been set.
if (process.platform === "win32") process.title = "reins";

const argv = process.argv.slice(2);
const language = languageIn(argv);

async function run(): Promise<number> {
  const invocation = readArguments(argv);
  const { help, version } = invocation.flags;
  const hasOwnHelp = invocation.command === "mcp";
  if ((!help || hasOwnHelp) && !version) return runCommand(invocation);
  printLine(help ? cli.help[language] : manifest.version);
  return 0;
}

async function runCommand(invocation: Invocation): Promise<number> {
  const command = await COMMANDS[invocation.command ?? "chat"]();
  const next = await command(invocation);
  return typeof next === "number" ? next : runCommand({ ...invocation, command: next, choice: {} });
}

function report(error: unknown): number {
  printError((error instanceof UserError ? error.phrase : cli.unexpected(messageOf(error)))[language]);
  if (process.env.REINS_DEBUG === "1" && error instanceof Error) printError(String(error.stack));
  return error instanceof UserError ? error.exitCode : 1;
}

// A reader that has gone, such as `head`, is no reason to crash.
for (const stream of [process.stdout, process.stderr]) stream.on("error", () => {});
process.on("uncaughtException", (error) => {
  if (reportPluginError(error)) return;
  // Reported last, after the terminal has been restored.
  onExit(() => void report(error), { alwaysLast: true });
  process.exit(1);
});

const exitCode = await run().catch(report);
await Promise.all(
  [process.stdout, process.stderr].map((stream) => new Promise((flushed) => stream.write("", flushed))),
);
// A plugin's timer or socket must not keep the command alive.
process.exit(exitCode);
