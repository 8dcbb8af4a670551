import type { ChildProcessWithoutNullStreams } from "node:child_process";
import { once } from "node:events";
import { resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { type JSONRPCMessage, ReadBuffer, serializeMessage, type Transport } from "@modelcontextprotocol/client";
import { codeOf } from "../../system/errors.ts";
import { endTree, isTreeAlive } from "../../system/platform.ts";
import { UserError } from "../../util/phrase.ts";
import { clip, messageOf } from "../../util/text.ts";
import type { ServerConfig } from "./config.ts";
import type { McpContext } from "./entries.ts";
import { placeInCopy } from "./in-copy.ts";
import { texts } from "./texts.ts";

const MAX_LAST_OUTPUT_LENGTH = 300;
/** The SDK's own limit is 10 MB, which one screenshot or query result can exceed. */
const MAX_MESSAGE_BYTES = 256 * 2 ** 20;
const DRAIN_MS = 100;
const EXIT_TIMEOUT_MS = 500;

/**
 * A stdio server in a process group of its own, which the SDK's transport cannot give it. Without that group, Ctrl+C in
 * the terminal would kill the server, and a server behind a launcher such as `npx` could outlive Reins.
 */
export class ServerProcess implements Transport {
  onmessage?: (message: JSONRPCMessage) => void;
  onclose?: () => void;
  #errors = "";
  #child?: ChildProcessWithoutNullStreams;
  #closed = false;
  #stopped?: Promise<void>;
  #stray = "";
  #hasOutput = false;
  readonly #buffer = new ReadBuffer({ maxBufferSize: MAX_MESSAGE_BYTES });

  constructor(
    private readonly config: ServerConfig,
    private readonly context: McpContext,
  ) {}

  /** The end of the server's stderr, or else the start of its stdout if that was not a protocol message. */
  get lastWords(): string {
    return this.#errors || this.#stray;
  }

  async start(): Promise<void> {
    const { command, args = [], env = {}, cwd = "." } = this.config;
    if (!command) throw new UserError(texts.noCommand);
    const { workspace, processes } = this.context;
    const folder = resolve(workspace, cwd);
    const copy = this.context.findCopy?.(workspace);
    const asWritten = { argv: [command, ...args], cwd: folder, env };
    const program = copy ? await placeInCopy(asWritten, copy) : asWritten;
    const options = { cwd: program.cwd, env: { ...this.context.env, ...program.env } };
    const launched = await processes.launch(program.argv, options).catch((error) => {
      throw codeOf(error) === "ENOENT" ? new UserError(texts.noProgram(command, folder)) : error;
    });
    const child = launched.child as ChildProcessWithoutNullStreams;
    this.#child = child;
    // A broken pipe means that the server has ended, which is reported below.
    child.stdin.on("error", () => {});
    child.stdout.on("data", (chunk) => this.#receive(chunk));
    child.stderr.on("data", (chunk) => {
      this.#errors = (this.#errors + chunk).slice(-MAX_LAST_OUTPUT_LENGTH);
    });
    child.on("close", () => this.close());
    // Close soon after the server exits, because a child process that it left running may hold the pipes open.
    child.on("exit", () => setTimeout(() => this.close(), DRAIN_MS).unref());
    if (this.#closed) child.stdin.end();
  }

  async send(message: JSONRPCMessage): Promise<void> {
    this.#child?.stdin.write(serializeMessage(message));
  }

  /** Closes the server's stdin, which asks it to exit. */
  async close(): Promise<void> {
    if (this.#closed) return;
    this.#closed = true;
    this.#child?.stdin.end();
    this.onclose?.();
  }

  /** Asks the server to exit and waits briefly. Then kills it and its child processes, if any are still running. */
  stop(): Promise<void> {
    const end = async (): Promise<void> => {
      const child = this.#child;
      await this.close();
      if (!child?.pid) return;
      if (child.exitCode === null && child.signalCode === null)
        await Promise.race([once(child, "exit"), sleep(EXIT_TIMEOUT_MS, undefined, { ref: false })]);
      if (isTreeAlive(child.pid)) await endTree(child.pid);
    };
    this.#stopped ??= end();
    return this.#stopped;
  }

  #receive(chunk: Buffer): void {
    const start = chunk.toString("utf8", 0, MAX_LAST_OUTPUT_LENGTH);
    if (!this.#hasOutput && !/^\s*\{/.test(start)) this.#stray = start;
    this.#hasOutput = true;
    try {
      this.#buffer.append(chunk);
    } catch (error) {
      this.#errors = String(error);
      this.close();
    }
    for (let message = this.#nextMessage(); message; message = this.#nextMessage()) this.onmessage?.(message);
  }

  /** Skips lines that are not protocol messages, such as a banner. They are shown if the server then fails silently. */
  #nextMessage(): JSONRPCMessage | null {
    for (;;) {
      try {
        return this.#buffer.readMessage();
      } catch (error) {
        this.#stray ||= clip(messageOf(error), MAX_LAST_OUTPUT_LENGTH);
      }
    }
  }
}
