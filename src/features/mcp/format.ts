import type { McpServer, Servers } from "../../agent/workspace.ts";
import type { Language } from "../../i18n/phrase.ts";

/** A server's name and state, and then a line for each detail. */
export function formatServer(servers: Servers, server: McpServer, language: Language): string {
  const { summary, details } = servers.describe(server);
  return [`${server.name} · ${summary[language]}`, ...details.map((detail) => `  ${detail[language]}`)].join("\n");
}
