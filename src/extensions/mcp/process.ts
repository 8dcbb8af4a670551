import type { ChildProcessWithoutNullStreams } from "node:child_process";
import { resolve } from "node:path";
import { ReadBuffer, serializeMessage } from "@modelcontextprotocol/sdk/shared/stdio.js";
import type { Transport } from "@modelcontextprotocol/sdk/shared/transport.js";
import type { JSONRPCMessage } from "@modelcontextprotocol/sdk/types.js";
import { clip, messageOf } from "../../core/text.ts";
import { codeOf } from "../../host/errors.ts";
import { launch } from "../../host/launch.ts";
import { OWN_GROUP } from "../../host/platform.ts";
import { extensions } from "../../i18n/extensions.ts";
import { UserError } from "../../i18n/phrase.ts";
import type { ExtensionContext } from "../plugins.ts";
import type { ServerConfig } from "./config.ts";

const LAST_WORDS = 300;
const DRAIN_MS = 100;

/**
 * A stdio server in a process group of its own, which the SDK's transport cannot give it. Without one, Ctrl+C in the
 * terminal would kill the server, and a server behind a launcher such as `npx` could outlive Reins.
 */
export class ServerProcess implements Transport {
  onmessage?: (message: JSONRPCMessage) => void;
  onclose?: () => void;
  /** The end of what it wrote to stderr. */
  lastWords = "";
  #child?: ChildProcessWithoutNullStreams;
  #closed = false;
  readonly #buffer = new ReadBuffer();

  constructor(
    private readonly config: ServerConfig,
    private readonly context: ExtensionContext,
  ) {}

  async start(): Promise<void> {
    const { command, args = [], env, cwd = "." } = this.config;
    if (!command) throw new UserError(extensions.noServerCommand);
    if (!Array.isArray(args)) throw new UserError(extensions.argsNotList);
    const { workspace, processes } = this.context;
    const folder = resolve(workspace, cwd);
    const options = { cwd: folder, env: { ...this.context.env, ...env }, ...OWN_GROUP };
    const child = (await launch([command, ...args], options).catch((error) => {
      throw codeOf(error) === "ENOENT" ? new UserError(extensions.noServerProgram(command, folder)) : error;
    })) as ChildProcessWithoutNullStreams;
    if (child.pid) processes.adopt(child.pid);
    this.#child = child;
    // A broken pipe means that the server has ended, which is reported below.
    child.stdin.on("error", () => {});
    child.stdout.on("data", (chunk) => this.#receive(chunk));
    child.stderr.on("data", (chunk) => {
      this.lastWords = (this.lastWords + chunk).slice(-LAST_WORDS);
    });
    child.on("close", () => this.close());
    // A child that it left behind may hold the pipes open.
    child.on("exit", () => setTimeout(() => this.close(), DRAIN_MS).unref());
    if (this.#closed) child.stdin.end();
  }

  async send(message: JSONRPCMessage): Promise<void> {
    this.#child?.stdin.write(serializeMessage(message));
  }

  /** The end of its input asks a server to leave. One that stays is ended with the rest of `Processes`. */
  async close(): Promise<void> {
    if (this.#closed) return;
    this.#closed = true;
    this.#child?.stdin.end();
    this.onclose?.();
  }

  #receive(chunk: Buffer): void {
    try {
      this.#buffer.append(chunk);
    } catch (error) {
      this.lastWords = String(error);
      this.close();
    }
    for (let message = this.#nextMessage(); message; message = this.#nextMessage()) this.onmessage?.(message);
  }

  /** A line that is no message, such as a banner, is passed over. It is named if the server then fails without a word. */
  #nextMessage(): JSONRPCMessage | null {
    for (;;) {
      try {
        return this.#buffer.readMessage();
      } catch (error) {
        this.lastWords ||= clip(messageOf(error), LAST_WORDS);
      }
    }
  }
}
