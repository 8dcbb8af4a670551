import { type ChildProcess, spawn } from "node:child_process";
import type { Server, Socket } from "node:net";
import { OWN_GROUP } from "../platform.ts";
import type { Overlay } from "./caches.ts";
import { isPrivileged, joining, newNamespaces } from "./namespaces.ts";

/** Runs inside the namespaces. Sockets that it opens there are handed out whole, so no byte passes through it. */
const PROGRAM = `
const net = require("node:net");
const { execFile } = require("node:child_process");
const OPTIONS = "lowerdir=lower,upperdir=upper,workdir=work,userxattr";
const verbs = {
  pid: (_, done) => done({ pid: process.pid }),
  mount: ({ cache, layer }, done) =>
    execFile("mount", ["-t", "overlay", "overlay", "-o", OPTIONS, cache], { cwd: layer }, (error, _, said) =>
      done({ error: error && (said.split("\\n")[0] || error.message) })),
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
  readonly privileged = isPrivileged();
  pid = 0;
  /** Why it is gone, once it is. */
  ended?: Error;
  readonly #child: ChildProcess;
  readonly #waiting = new Map<number, (answer: Answer) => void>();
  #lastId = 0;

  private constructor() {
    const args = [...newNamespaces(this.privileged), process.execPath, "-e", PROGRAM];
    const env = { PATH: process.env.PATH };
    const child = spawn("bwrap", args, { cwd: "/", env, ...OWN_GROUP, stdio: ["ignore", "ignore", "pipe", "ipc"] });
    this.#child = child;
    let said = "";
    child.stderr?.on("data", (chunk) => {
      said += chunk;
    });
    child.on("error", (error) => {
      if (child.pid === undefined) this.#end(`could not start bwrap: ${error.message}`);
    });
    child.on("close", (code) => this.#end(said.trim() || `bwrap: exit ${code}`));
    child.on("message", (answer: Answer, handle) => this.#waiting.get(answer.id)?.({ ...answer, handle }));
  }

  static async start(): Promise<Keeper> {
    const keeper = new Keeper();
    keeper.pid = (await keeper.#ask("pid", {})).pid ?? 0;
    return keeper;
  }

  /** Put before a command, it runs that in the namespaces. */
  get join(): string[] {
    return joining(this.pid, this.privileged);
  }

  async mount(overlay: Overlay): Promise<void> {
    await this.#ask("mount", overlay);
  }

  /** A server on the sandbox's loopback, whose connections come to this process. */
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

  /** While idle, it keeps no program from ending. */
  #holdProcess(): void {
    const verb = this.#waiting.size > 0 ? "ref" : "unref";
    for (const part of [this.#child, this.#child.channel, this.#child.stderr as Socket | null]) part?.[verb]();
  }

  #end(why: string): void {
    this.ended ??= new Error(why);
    for (const [id, answer] of this.#waiting) answer({ id, error: why });
  }
}
