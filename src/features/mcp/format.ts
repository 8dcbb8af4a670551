import type { Language } from "../../util/phrase.ts";
import type { McpServer } from "./server.ts";
import type { Servers } from "./servers.ts";

/** A server's name and state, and then a line for each detail. */
export function formatServer(servers: Servers, server: McpServer, language: Language): string {
  const { summary, details } = servers.describe(server);
  return [`${server.name} · ${summary[language]}`, ...details.map((detail) => `  ${detail[language]}`)].join("\n");
}
