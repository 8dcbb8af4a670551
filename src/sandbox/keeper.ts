import type { ChildProcess } from "node:child_process";
import type { Server, Socket } from "node:net";
import type { Processes } from "../system/processes/processes.ts";
import { messageOf } from "../util/text.ts";

/**
 * The script that runs inside the namespaces. It passes the sockets that it opens to Reins, so it relays no data
 * itself.
 */
const PROGRAM = `
const net = require("node:net");
const verbs = {
  pid: (_, done) => done({ pid: process.pid }),
  listen: ({ port }, done) => {
    const server = net.createServer().on("error", (error) => done({ error: error.message }));
    server.listen(port, "127.0.0.1", () => done({}, server, () => server.close()));
  },
  connect: ({ host, port }, done) => {
    const socket = net.connect({ host, port }).on("error", (error) => done({ error: error.message }));
    socket.pause().on("connect", () => done({}, socket));
  },
};
process.on("message", ({ id, verb, args }) =>
  verbs[verb](args, (answer, handle, sent) => process.send({ id, ...answer }, handle, sent)));
process.on("disconnect", () => process.exit());
`;

interface Answer {
  id: number;
  pid?: number;
  error?: string;
  handle?: unknown;
}

/** Keeps one private network and the cache overlays alive, for every sandboxed command to join. It ends with Reins. */
export class Keeper {
  pid = 0;
  /** Why the keeper process ended. Undefined while it runs. */
  ended?: Error;
  readonly #child: ChildProcess;
  readonly #waiting = new Map<number, (answer: Answer) => void>();
  #lastId = 0;
  #stderr = "";

  private constructor(child: ChildProcess) {
    this.#child = child;
    child.stderr?.on("data", (chunk) => {
      this.#stderr += chunk;
    });
    child.on("error", () => {});
    child.on("close", (code) => this.#end(this.#stderr.trim() || `bwrap: exit ${code}`));
    child.on("message", (answer: Answer, handle) => this.#waiting.get(answer.id)?.({ ...answer, handle }));
  }

  /** Starts the keeper process. `namespaces` is the command prefix that `planNamespaces` returns. */
  static async start(namespaces: string[], processes: Processes): Promise<Keeper> {
    const argv = [...namespaces, process.execPath, "-e", PROGRAM];
    const { child } = await processes
      .launch(argv, { cwd: "/", env: { PATH: process.env.PATH }, stdio: ["ignore", "ignore", "pipe", "ipc"] })
      .catch((error) => {
        throw new Error(`could not start bwrap: ${messageOf(error)}`);
      });
    const keeper = new Keeper(child);
    keeper.pid = (await keeper.#ask("pid", {})).pid ?? 0;
    return keeper;
  }

  /** Why an overlay was not mounted, as far as is known. */
  get complaint(): string {
    return this.#stderr.split("\n")[0] || "no overlay can be mounted";
  }

  /** Opens a server on the sandbox's loopback address. This process handles its connections. */
  async listen(port: number): Promise<Server> {
    return ((await this.#ask("listen", { port })).handle as Server).unref();
  }

  async connect(host: string, port: number): Promise<Socket> {
    const { handle } = await this.#ask("connect", { host, port });
    if (!handle) throw new Error("the connection was closed at once");
    return handle as Socket;
  }

  close(): void {
    this.#end("the sandbox is closed");
    if (this.#child.connected) this.#child.disconnect();
  }

  #ask(verb: string, args: object): Promise<Answer> {
    const id = ++this.#lastId;
    return new Promise((resolve, reject) => {
      if (this.ended) return reject(this.ended);
      this.#waiting.set(id, (answer) => {
        this.#waiting.delete(id);
        this.#holdProcess();
        if (answer.error) reject(new Error(answer.error));
        else resolve(answer);
      });
      this.#holdProcess();
      if (this.#child.connected) this.#child.send({ id, verb, args });
    });
  }

  /** Lets the child process keep Reins running only while a request to it is waiting for an answer. */
  #holdProcess(): void {
    const verb = this.#waiting.size > 0 ? "ref" : "unref";
    for (const part of [this.#child, this.#child.channel, this.#child.stderr as Socket | null]) part?.[verb]();
  }

  #end(why: string): void {
    this.ended ??= new Error(why);
    for (const [id, answer] of this.#waiting) answer({ id, error: why });
  }
}
