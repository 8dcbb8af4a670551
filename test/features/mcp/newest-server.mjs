// A server of the newest revision. As a program it serves stdio, and refuses the older handshake.
import { McpServer } from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";

export function createNewest(names = ["greet"]) {
  const server = new McpServer({ name: "newest", version: "1" }, { instructions: "Greet first." });
  for (const name of names) server.registerTool(name, {}, () => ({ content: [{ type: "text", text: name }] }));
  return server;
}

if (process.argv[2] === "stdio") serveStdio(() => createNewest(), { legacy: "reject" });
