import { mkdtempSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { CliResult, Invocation } from "../../session/commands/cli-command.ts";
import { printError } from "../../session/commands/output.ts";
import { connect } from "../../settings/connection.ts";
import { loadSettings, type Settings } from "../../settings/settings.ts";
import { resolveTyped } from "../../system/platform.ts";
import { chat, frontEndFor } from "../chat.ts";
import { TEST_COMMAND } from "./script.ts";
import { serveScript } from "./server.ts";
import { texts } from "./texts.ts";

/** Runs Reins with a scripted model on a local server, and without the user's endpoint and extensions. */
export async function demo(invocation: Invocation): Promise<CliResult> {
  const { language, options } = invocation;
  const workspace = options.workspace ?? mkdtempSync(join(tmpdir(), "reins-demo-"));
  const server = await serveScript(language, frontEndFor(invocation) === "screen");
  const load = async (): Promise<Settings> => ({
    ...(await loadSettings({ ...options, workspace, mode: options.mode ?? "ask", trust: false })),
    connection: connect({
      baseUrl: { value: server.url, origin: texts.label },
      model: { value: "scripted-demo", origin: texts.label },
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
