import { mkdtempSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { resolveTyped } from "../host/paths.ts";
import { connect } from "../settings/connection.ts";
import { loadSettings, type Settings } from "../settings/settings.ts";
import { demo as words } from "../words/demo.ts";
import type { Invocation } from "./arguments.ts";
import { chat, frontFor } from "./chat.ts";
import { serveScript } from "./demo-server.ts";
import { complain } from "./output.ts";

/** The real program, with a scripted model on loopback in place of the user's endpoint and extensions. */
export async function demo(invocation: Invocation): Promise<number> {
  const { language, options } = invocation;
  const workspace = options.workspace ?? mkdtempSync(join(tmpdir(), "reins-demo-"));
  const server = await serveScript(language, frontFor(invocation) === "screen");
  const load = async (): Promise<Settings> => ({
    ...(await loadSettings({ ...options, workspace, mode: options.mode ?? "ask", trust: false })),
    connection: connect({
      baseUrl: { value: server.url, origin: words.label },
      model: { value: "scripted-demo", origin: words.label },
    }),
    config: {},
    role: undefined,
    allow: options.allow ?? [],
    pluginFolders: [],
    mcpFiles: [],
    trusted: true,
    warnings: [words.label],
  });
  try {
    const exitCode = await chat({ ...invocation, text: words.request[language] }, load);
    complain(words.folder(resolveTyped(process.cwd(), workspace))[language]);
    return exitCode;
  } finally {
    server.close();
  }
}
