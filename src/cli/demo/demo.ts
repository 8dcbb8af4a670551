import { once } from "node:events";
import { mkdtempSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { CliResult, Invocation } from "../../session/commands/cli-command.ts";
import { printError, printLine } from "../../session/commands/output.ts";
import { connect } from "../../settings/connection.ts";
import { loadSettings, type Settings } from "../../settings/settings.ts";
import { resolveTyped } from "../../system/platform.ts";
import type { Language } from "../../util/phrase.ts";
import { chat, frontEndFor } from "../chat.ts";
import { clockReply, TEST_COMMAND } from "./clock-script.ts";
import { serveScript } from "./server.ts";
import { texts } from "./texts.ts";
import { tutorialReply } from "./tutorial-script.ts";

const MODEL = "scripted-demo";

/** Runs Reins with a scripted model on a local server, and without the user's endpoint and extensions. */
export async function demo(invocation: Invocation): Promise<CliResult> {
  const { language, options } = invocation;
  if (invocation.flags.has("serve")) return serveTutorial(language);
  const workspace = options.workspace ?? mkdtempSync(join(tmpdir(), "reins-demo-"));
  const onScreen = frontEndFor(invocation) === "screen";
  const server = await serveScript((messages) => clockReply(messages, language, onScreen), onScreen);
  const load = async (): Promise<Settings> => ({
    ...(await loadSettings({ ...options, workspace, mode: options.mode ?? "ask", trust: false })),
    connection: connect({
      baseUrl: { value: server.url, origin: texts.label },
      model: { value: MODEL, origin: texts.label },
    }),
    config: { permissions: { rehearse: true } },
    role: undefined,
    allow: [`${TEST_COMMAND} $`, ...(options.allow ?? [])],
    pluginFolders: [],
    mcpFiles: [],
    trusted: true,
    warnings: [texts.label],
  });
  try {
    const exitCode = await chat({ ...invocation, text: texts.request[language] }, { loadSettings: load });
    printError(texts.folder(resolveTyped(process.cwd(), workspace))[language]);
    return exitCode;
  } finally {
    server.close();
  }
}

/** Serves the tutorial's scripted model until Ctrl+C. Replies are paced only for a person at a terminal. */
async function serveTutorial(language: Language): Promise<number> {
  const server = await serveScript((messages) => tutorialReply(messages, language), process.stdout.isTTY);
  printError(texts.serving[language]);
  printLine(`export REINS_BASE_URL=${server.url} REINS_MODEL=${MODEL}`);
  await once(process, "SIGINT");
  server.close();
  return 0;
}
