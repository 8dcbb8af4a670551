import type { Tool } from "../../core/tool.ts";
import { parameters, text } from "../../tools/context.ts";
import { onceEach, phraseOf } from "../../util/phrase.ts";
import type { JsonObject } from "../../util/text.ts";
import { clip, compareText } from "../../util/text.ts";
import { common } from "../../views/texts/common.ts";
import { customTool } from "../plugins/custom-tool.ts";
import type { ExtensionContext } from "../plugins/plugins.ts";
import { searchTools } from "./search-tools.ts";
import type { McpServer } from "./server.ts";
import { texts } from "./texts.ts";
import { resourceTool, toolOf } from "./tools.ts";

/** The size limit for the MCP tool definitions in one request. The best search result is listed even beyond it. */
const MAX_CHARACTERS = 48_000;
const MAX_LISTED = 80;
const MAX_FOUND = 8;
const MAX_INDEX_LENGTH = 4000;
const OWN_SOURCE = "MCP";

interface Item {
  tool: Tool<JsonObject>;
  server: McpServer;
  size: number;
}

const sizeOf = (items: Item[]): number => items.reduce((sum, { size }) => sum + size, 0);

/**
 * Adds the servers' tools to the toolbox. If they are too large, only some are listed, and the model searches for the
 * rest.
 */
export class Catalog {
  /** The servers whose tools are found on demand. */
  onDemand = new Set<McpServer>();
  #servers: McpServer[] = [];
  #sources = [OWN_SOURCE];
  /** The names of the tools that the model has found by searching, newest first. */
  #found: string[] = [];
  readonly #warnOnce = onceEach((phrase) => this.context.warn(phrase));

  constructor(private readonly context: ExtensionContext) {}

  update(servers: McpServer[]): void {
    const { toolbox, workspace } = this.context;
    for (const source of this.#sources) toolbox.removeFrom(source);
    this.#servers = servers.toSorted((a, b) => compareText(a.name, b.name));
    this.#sources = [OWN_SOURCE, ...servers.map(sourceOf)];
    const withResources = this.#servers.filter(({ hasResources }) => hasResources);
    if (withResources.length > 0) this.#add(resourceTool(withResources, workspace), OWN_SOURCE);

    const groups = this.#servers.map((server) => this.#itemsOf(server));
    const all = groups.flat();
    const listed = this.#choose(groups);
    const hidden = all.filter(({ server }) => this.onDemand.has(server));
    if (hidden.length > 0) {
      this.#add(this.#finder(hidden), OWN_SOURCE);
      for (const server of this.onDemand) this.#warnOnce(texts.foundOnDemand(server.name));
    }
    for (const item of all) this.#add(item.tool, sourceOf(item.server), !listed.has(item));
  }

  /**
   * Lists all tools if they fit. Otherwise the smallest servers get half of the space, and the latest search results
   * the rest.
   */
  #choose(groups: Item[][]): Set<Item> {
    const all = groups.flat();
    const most = Math.min(MAX_LISTED, this.context.toolbox.room - 1);
    const fits = (items: Item[], share: number): boolean =>
      items.length <= most * share && sizeOf(items) <= MAX_CHARACTERS * share;
    this.onDemand = new Set();
    if (fits(all, 1)) return new Set(all);
    const listed: Item[] = [];
    for (const group of groups.toSorted((a, b) => sizeOf(a) - sizeOf(b))) {
      if (fits([...listed, ...group], 0.5)) listed.push(...group);
      else for (const { server } of group) this.onDemand.add(server);
    }
    for (const [i, name] of this.#found.entries()) {
      const item = all.find(({ tool, server }) => tool.name === name && this.onDemand.has(server));
      // The best search result is listed even if it is too large, or it could never be used.
      if (item && (fits([...listed, item], 1) || (i === 0 && listed.length < most))) listed.push(item);
    }
    return new Set(listed);
  }

  #finder(hidden: Item[]): Tool<JsonObject> {
    const share = Math.floor(MAX_INDEX_LENGTH / this.onDemand.size);
    const index = [...this.onDemand].map(({ name, tools }) =>
      clip(`${name} (${tools.length}): ${tools.map((tool) => tool.name).join(" ")}`, share),
    );
    const handler = ({ query }: JsonObject): string => {
      const found = searchTools(
        hidden.map(({ tool }) => tool),
        String(query),
      );
      if (found.length === 0) return "No tool fits. Try other words, or a server's name.";
      const best = found.slice(0, MAX_FOUND);
      this.#found = [...new Set([...best.map(({ name }) => name), ...this.#found])];
      this.update(this.#servers);
      const lines = best.map(({ name, description }) => `${name}: ${clip(description.replace(/\s+/g, " "), 200)}`);
      const more = found.length > best.length ? [`${found.length - best.length} more fit less well.`] : [];
      return ["You can call these from your next reply:", ...lines, ...more].join("\n");
    };
    const definition = {
      name: "mcp__find_tools",
      description: `Find and load further tools, by name or by words for what they do. The servers have:\n${index.join("\n")}`,
      parameters: parameters({ query: text() }),
      readOnly: true,
      handler,
    };
    return customTool(definition, this.context.workspace);
  }

  #itemsOf(server: McpServer): Item[] {
    return server.tools.flatMap((described) => {
      try {
        const tool = toolOf(server, described, this.context.workspace);
        return { tool, server, size: JSON.stringify([tool.name, tool.description, tool.parameters]).length };
      } catch (error) {
        this.#warnOnce(common.notLoaded(sourceOf(server), phraseOf(error)));
        return [];
      }
    });
  }

  #add(tool: Tool<JsonObject>, source: string, hidden = false): void {
    try {
      this.context.toolbox.add(tool, source, hidden);
    } catch (error) {
      this.#warnOnce(common.notLoaded(source, phraseOf(error)));
    }
  }
}

const sourceOf = ({ name }: McpServer): string => `MCP ${name}`;
