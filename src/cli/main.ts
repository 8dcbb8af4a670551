import { onExit } from "signal-exit";
import manifest from "../../package.json" with { type: "json" };
import { reportPluginError } from "../features/plugins/plugin-errors.ts";
import type { Invocation } from "../session/commands/cli-command.ts";
import { printError, printLine } from "../session/commands/output.ts";
import { warmedUp } from "../system/warm-up.ts";
import { UserError } from "../util/phrase.ts";
import { messageOf } from "../util/text.ts";
import { languageIn, readArguments } from "./arguments.ts";
import { chat } from "./chat.ts";
import { demoCommand } from "./table.ts";
import { texts } from "./texts.ts";

// In a console with no title, Node can abort when anything imports `node:process`, unless a title has been set.
if (process.platform === "win32") process.title = "reins";

const argv = process.argv.slice(2);
const language = languageIn(argv);

async function run(): Promise<number> {
  const invocation = readArguments(argv);
  const { command, flags } = invocation;
  if (flags.has("help")) printLine((await import("./help.ts")).formatHelp(command, language));
  else if (flags.has("version")) printLine(manifest.version);
  else return runCommand(invocation);
  return 0;
}

async function runCommand(invocation: Invocation): Promise<number> {
  const result = await invocation.command.run(invocation, (task) => chat(invocation, { task }));
  if (invocation.command.name) warmedUp.publish(invocation.command.name);
  return result === "demo" ? runCommand({ ...invocation, command: demoCommand, choice: {} }) : result;
}

function report(error: unknown): number {
  printError((error instanceof UserError ? error.phrase : texts.unexpected(messageOf(error)))[language]);
  if (process.env.REINS_DEBUG === "1" && error instanceof Error) printError(String(error.stack));
  return error instanceof UserError ? error.exitCode : 1;
}

// Do not crash when the reader of a pipe, such as `head`, has exited.
for (const stream of [process.stdout, process.stderr]) stream.on("error", () => {});
process.on("uncaughtException", (error) => {
  if (reportPluginError(error)) return;
  // Report the error last, after the terminal has been restored.
  onExit(() => void report(error), { alwaysLast: true });
  process.exit(1);
});

const exitCode = await run().catch(report);
await Promise.all(
  [process.stdout, process.stderr].map((stream) => new Promise((flushed) => stream.write("", flushed))),
);
// A plugin's timer or socket must not keep the command alive.
process.exit(exitCode);
