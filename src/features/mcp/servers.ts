import { join } from "node:path";
import type { UserMessage } from "../../core/events.ts";
import { untilAborted } from "../../core/tool.ts";
import { readEntries, writeEntry } from "../../settings/server-file.ts";
import type { Settings } from "../../settings/settings.ts";
import { readState, writeState } from "../../system/files/files.ts";
import { compose, type Phrase, phraseOf, UserError } from "../../util/phrase.ts";
import type { JsonObject } from "../../util/text.ts";
import { compareText, cutMiddle } from "../../util/text.ts";
import { Catalog } from "./catalog.ts";
import { configOf, type ServerConfig } from "./config.ts";
import { entriesOf, type McpContext } from "./entries.ts";
import type { Offer } from "./importing.ts";
import { type PromptCommand, promptCommandsOf } from "./prompts.ts";
import { McpServer } from "./server.ts";
import { texts } from "./texts.ts";
import { wordsIn } from "./words.ts";

const MAX_INSTRUCTIONS_LENGTH = 8000;
const MAX_TOTAL_INSTRUCTIONS_LENGTH = 24_000;

type Switches = { switched: Record<string, boolean> };

/** The MCP servers of one workspace, and all that a user can do with them. */
export class Servers {
  all: McpServer[] = [];
  readonly userFile: string;
  readonly projectFile: string;
  readonly #catalog: Catalog;
  readonly #switchFile: string;

  /** Reads the entries, and starts nothing. `passed` are the entries that an editor supplied. */
  constructor(
    private readonly settings: Settings,
    private readonly context: McpContext,
    private readonly passed: Record<string, ServerConfig>,
  ) {
    this.userFile = join(settings.reinsHome, "mcp.json");
    this.projectFile = join(settings.workspace, ".mcp.json");
    this.#switchFile = join(settings.store, "servers.json");
    this.#catalog = new Catalog(context);
    this.#read(settings);
  }

  get prompts(): PromptCommand[] {
    return this.all.flatMap(promptCommandsOf);
  }

  /** The servers' instructions for the model. Empty if no server gave any. */
  get instructions(): string {
    const speaking = this.all.filter(({ instructions }) => instructions).sort((a, b) => compareText(a.name, b.name));
    const limit = Math.min(MAX_INSTRUCTIONS_LENGTH, Math.floor(MAX_TOTAL_INSTRUCTIONS_LENGTH / speaking.length));
    const parts = speaking.map(({ name, instructions }) => {
      // Escape tags, so that a server's text cannot be mistaken for text from Reins or from another server.
      const words = cutMiddle(instructions, limit).replace(/<(?=\/?(reins|server)\b)/gi, "&lt;");
      return `<server name=${JSON.stringify(name)}>\n${words}\n</server>`;
    });
    return parts.length > 0 ? `The MCP servers say this about the use of their own tools:\n${parts.join("\n")}` : "";
  }

  /** Expands the prompt `/name` into the message. Undefined if `name` does not refer to a server. */
  async expand(
    name: string,
    typed: string,
    message: UserMessage,
    signal: AbortSignal,
  ): Promise<UserMessage | undefined> {
    const server = this.find(name.slice(0, name.indexOf(":")));
    // The user asked for this server's prompt, so wait for it without a timeout.
    if (server) await untilAborted(server.started, signal);
    const prompt =
      this.prompts.find((each) => each.name === name) ??
      this.prompts.find((each) => each.name.toLowerCase() === name.toLowerCase());
    if (prompt || !server) return prompt?.expand(message, typed, signal);
    if (server.state !== "ready")
      throw new UserError(texts.serverFailed(server.name, server.problem ?? texts.states[server.state]));
    const known = promptCommandsOf(server).map((each) => `/${each.name}`);
    throw new UserError(texts.noSuchPrompt(name, known), 2);
  }

  /** Starts the servers that are enabled and not yet running. */
  async start(): Promise<void> {
    const switched = this.#switches();
    const wanted = this.all.filter(({ name, entry, state }) => state === "off" && (switched[name] ?? !entry.disabled));
    await Promise.all(wanted.map((server) => server.start()));
  }

  find(name: string): McpServer | undefined {
    const folded = name.toLowerCase();
    return this.all.find((each) => each.name === name) ?? this.all.find((each) => each.name.toLowerCase() === folded);
  }

  /**
   * Stores the on/off state for this workspace, outside the entry: changing a project's file would revoke its trust.
   */
  remember({ name }: McpServer, on: boolean): void {
    writeState<Switches>(this.#switchFile, { switched: { ...this.#switches(), [name]: on } });
  }

  /** Reconnects with the current entry in the user's file. */
  async reconnect(server: McpServer): Promise<void> {
    this.reread();
    if (this.all.includes(server)) await server.start();
  }

  /**
   * Reloads the user's own file. A project's file is not reloaded, because only its content at start-up was trusted.
   */
  reread(): void {
    const kept = this.all.filter(({ entry }) => entry.file !== this.userFile);
    this.#read({ ...this.settings, mcpFiles: [this.userFile] }, kept);
  }

  add(name: string, entry: JsonObject, file = this.userFile): void {
    if (!/^[^\s:/@]+$/.test(name)) throw new UserError(texts.badName(name), 2);
    if (readEntries(file).some((each) => each.name === name)) throw new UserError(texts.alreadyThere(name, file), 2);
    try {
      // An entry with variables is validated only when the server starts, because that is when they are expanded.
      if (!JSON.stringify(entry).includes("${")) configOf(entry, this.settings.workspace);
    } catch (error) {
      throw new UserError(texts.notAdded(name, phraseOf(error)), 2);
    }
    writeEntry(file, name, entry);
    this.reread();
  }

  /** Adds a server. `line` is its URL or its command line. */
  addLine(name: string, line: string): void {
    const [first = "", ...args] = wordsIn(line).map(({ word }) => word);
    this.add(name, /^https?:\/\//i.test(first) ? { type: "http", url: first } : { command: first, args });
  }

  /** Copies the servers from other assistants, and returns the messages to show the user. */
  copy(offers: Offer[]): Phrase[] {
    for (const { to, name, entry } of offers) writeEntry(to, name, entry);
    this.reread();
    const toProject = offers.some(({ to }) => to === this.projectFile);
    return [...offers.map(({ name, to }) => texts.added(name, to)), ...(toProject ? [texts.trustAgain] : [])];
  }

  /** Whether a config file has this server, even a project's file that is not trusted. */
  isWritten(name: string): boolean {
    return this.#fileWith(name) !== undefined;
  }

  /**
   * Removes the server from the user's file, or else the project's, unless `only` names a file. Returns the file that
   * had it.
   */
  remove(name: string, only?: string): string {
    const file = this.#fileWith(name, only ? [only] : undefined);
    if (!file) throw new UserError(texts.noSuchServer(name), 2);
    writeEntry(file, name, undefined);
    const { [name]: forgotten, ...switched } = this.#switches();
    if (forgotten !== undefined) writeState<Switches>(this.#switchFile, { switched });
    this.reread();
    return file;
  }

  /** A summary of the server's state and what it offers, and one line for each further detail. */
  describe(server: McpServer): { summary: Phrase; details: Phrase[] } {
    const { state, tools, prompts, hasResources, revision, entry, problem, taskTools } = server;
    const offers = texts.offers(tools.length, this.#catalog.onDemand.has(server), prompts.length, hasResources);
    const parts =
      state === "ready" ? [texts.states[state], offers, compose(() => `MCP ${revision}`)] : [texts.states[state]];
    const details = [
      compose(() => entry.target),
      entry.file === undefined ? texts.fromEditor : texts.fromFile(entry.file),
      problem,
      entry.unusedFields.length > 0 && texts.unusedFields(entry.unusedFields),
      taskTools.length > 0 && texts.taskTools(taskTools),
    ];
    return {
      summary: compose((language) => parts.map((part) => part[language]).join(" · ")),
      details: details.flatMap((detail) => detail || []),
    };
  }

  /** Closes the connections without waiting. `Processes` ends the server processes along with all the others. */
  close(): void {
    for (const server of this.all.splice(0)) void server.stop();
  }

  #fileWith(name: string, files = [this.userFile, this.projectFile]): string | undefined {
    return files.find((file) => readEntries(file).some((entry) => entry.name === name));
  }

  #read(settings: Settings, kept: McpServer[] = []): void {
    const before = this.all;
    const changed = (): void => this.#catalog.update(this.all);
    const entries = entriesOf(settings, this.context, this.passed).filter(
      ({ name }) => !kept.some((each) => each.name === name),
    );
    const read = entries.map((entry) => {
      const server =
        before.find(({ name }) => name === entry.name) ??
        new McpServer(entry, this.context, settings.reinsHome, changed);
      server.entry = entry;
      return server;
    });
    this.all = [...read, ...kept];
    for (const server of before) if (!this.all.includes(server)) void server.stop();
  }

  #switches(): Switches["switched"] {
    try {
      return readState<Switches>(this.#switchFile).switched ?? {};
    } catch (error) {
      this.context.warn(phraseOf(error));
      return {};
    }
  }
}
