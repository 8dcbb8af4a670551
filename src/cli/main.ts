import { onExit } from "signal-exit";
import manifest from "../../package.json" with { type: "json" };
import { messageOf } from "../core/text.ts";
import { blamePlugin } from "../tools/extensions/blame.ts";
import { cli } from "../words/cli.ts";
import { Problem } from "../words/phrase.ts";
import { type Command, type Invocation, languageIn, readArguments } from "./arguments.ts";
import { complain, say } from "./output.ts";

type Run = (invocation: Invocation) => Promise<number>;

/** Each is loaded only when it runs, so that no command pays for another's libraries. */
const COMMANDS: Record<Command | "chat", () => Promise<Run>> = {
  chat: async () => (await import("./chat.ts")).chat,
  demo: async () => (await import("./demo.ts")).demo,
  workflow: async () => (await import("./workflow.ts")).workflow,
  doctor: async () => (await import("./doctor.ts")).doctor,
  models: async () => (await import("./models.ts")).models,
  sessions: async () => (await import("./sessions.ts")).sessions,
  trace: async () => (await import("./trace.ts")).trace,
  undo: async () => (await import("./undo.ts")).undoOrRedo,
  redo: async () => (await import("./undo.ts")).undoOrRedo,
  trust: async () => (await import("./trust.ts")).trust,
  acp: async () => (await import("./acp.ts")).acp,
};

const argv = process.argv.slice(2);
const language = languageIn(argv);

async function run(): Promise<number> {
  const invocation = readArguments(argv);
  const { help, version } = invocation.flags;
  if (!help && !version) return (await COMMANDS[invocation.command ?? "chat"]())(invocation);
  say(help ? cli.help[language] : manifest.version);
  return 0;
}

function report(error: unknown): number {
  complain((error instanceof Problem ? error.phrase : cli.unexpected(messageOf(error)))[language]);
  if (process.env.REINS_DEBUG === "1" && error instanceof Error) complain(String(error.stack));
  return error instanceof Problem ? error.exitCode : 1;
}

// A reader that has gone, such as `head`, is no reason to crash.
for (const stream of [process.stdout, process.stderr]) stream.on("error", () => {});
process.on("uncaughtException", (error) => {
  if (blamePlugin(error)) return;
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
