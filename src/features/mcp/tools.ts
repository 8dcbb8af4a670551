import { hash } from "node:crypto";
import type { Tool as McpTool } from "@modelcontextprotocol/client";
import type { Outcome, Tool } from "../../core/tool.ts";
import { parameters, text } from "../../tools/context.ts";
import { joined } from "../../util/format.ts";
import type { JsonObject } from "../../util/text.ts";
import { clip } from "../../util/text.ts";
import { customTool, type HandlerContext, ToolError } from "../plugins/custom-tool.ts";
import { outcomeOf } from "./content.ts";
import { inputSchemaOf } from "./schema.ts";
import { type McpServer, ServerDown } from "./server.ts";

const MAX_DESCRIPTION_LENGTH = 2000;

const asIs = (value: unknown): Outcome => value as Outcome;

/** Converts an MCP tool to a Reins tool. Throws if the server's description of the tool is malformed. */
export function toolOf(server: McpServer, tool: McpTool, workspace: string): Tool<JsonObject> {
  const { name, description, title, inputSchema, annotations } = tool;
  const definition = {
    name: safeName(`mcp__${server.name}__${name}`),
    description: clip(String(description ?? title ?? name), MAX_DESCRIPTION_LENGTH),
    parameters: inputSchemaOf(inputSchema),
    readOnly: annotations?.readOnlyHint,
    timeout_s: server.config.timeout_s,
    handler: (args: JsonObject, { signal, onProgress, workspace: place }: HandlerContext) =>
      server.instanceFor(place).call(tool, args, signal, onProgress).then(outcomeOf, giveUpIfDown),
  };
  return { ...customTool(definition, workspace, asIs), exact: true };
}

/**
 * A tool that reads a resource by its URI. It needs approval, because servers do not mark resources as safe to read.
 */
export function resourceTool(servers: McpServer[], workspace: string): Tool<JsonObject> {
  const read = async (
    { server: name, uri }: JsonObject,
    { signal, workspace: place }: HandlerContext,
  ): Promise<Outcome> => {
    const server = (servers.find((each) => each.name === name) as McpServer).instanceFor(place);
    if (uri) {
      const { text, images } = await server.readResource(String(uri), signal);
      return { text, ...(images.length > 0 && { images }) };
    }
    const resources = await server.listResources();
    return { text: resources.map((each) => joined([each.uri, each.name, each.description])).join("\n") };
  };
  const definition = {
    name: "mcp__read_resource",
    description: "Read an MCP server's resource, such as a link in a result. With no uri, list its resources.",
    parameters: parameters({ server: { ...text(), enum: servers.map(({ name }) => name) }, "uri?": text() }),
    handler: read,
  };
  return customTool(definition, workspace, asIs);
}

function giveUpIfDown(error: unknown): never {
  throw error instanceof ServerDown ? new ToolError(error.message) : error;
}

/** Returns a valid tool name. A name that had to be changed gets a hash, so that two different names never collide. */
function safeName(name: string): string {
  const safe = name.replace(/[^\w-]/g, "_");
  return safe === name && name.length <= 64 ? name : `${safe.slice(0, 57)}_${hash("sha1", name).slice(0, 6)}`;
}
