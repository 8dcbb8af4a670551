import { once } from "node:events";
import { type AddressInfo, connect, createServer, type Server, type Socket } from "node:net";
import type { Keeper } from "./keeper.ts";
import { listeningPorts } from "./sockets.ts";

/** The hosts and ports that the user's rules allow, and a callback for servers that start in the sandbox. */
export interface NetworkHooks {
  allows(host: string, port: number): boolean;
  /** The ports of this machine that a rule allows. Undefined means every port. */
  localPorts(): (number | undefined)[];
  /** Called when a server in the sandbox can be reached at the port `outside` on this machine. */
  forwarded(inside: number, outside: number): void;
}

const WATCH_EVERY_MS = 400;
const MAX_FORWARDED = 32;
const MAX_BLOCKED = 1000;
const LOOPBACK = "localhost,127.0.0.1,::1,0.0.0.0";

/** The proxy and the port forwarding between the sandbox's private network and this machine. */
export class Network {
  /** For each `NAME:PORT` that the proxy refused, the sequence number of its latest refusal. */
  readonly #blocked = new Map<string, number>();
  #refusals = 0;
  /**
   * Forwarded ports, by their number inside the sandbox: this machine's servers going in, and the sandbox's coming
   * out.
   */
  readonly #inward = new Map<number, Server>();
  readonly #outward = new Map<number, Server>();
  readonly #connections = new Set<Socket>();
  #filter?: Promise<Server>;
  /** Each function tells whether a command, or a process that it started, is still running. */
  #watched: (() => boolean)[] = [];
  #timer?: NodeJS.Timeout;
  #seen = new Map<number, string>();

  private constructor(
    private readonly keeper: Keeper,
    private readonly proxy: Server,
    private readonly hooks: NetworkHooks,
  ) {
    Object.assign(proxy, { pauseOnConnect: true, allowHalfOpen: true });
    proxy.on("connection", (socket) => void this.#toFilter(socket));
  }

  static async open(keeper: Keeper, hooks: NetworkHooks): Promise<Network> {
    return new Network(keeper, await keeper.listen(0), hooks);
  }

  /** The variables that send a command's requests to the proxy. Java reads none of the usual ones, and gets its own. */
  env(given: NodeJS.ProcessEnv): Record<string, string> {
    const port = portOf(this.proxy);
    const url = `http://127.0.0.1:${port}`;
    const usual = { HTTP_PROXY: url, HTTPS_PROXY: url, ALL_PROXY: url, NO_PROXY: LOOPBACK };
    const java = [
      ...["http", "https"].map((scheme) => `-D${scheme}.proxyHost=127.0.0.1 -D${scheme}.proxyPort=${port}`),
      "-Daether.connector.http.useSystemProperties=true",
    ].join(" ");
    return {
      ...usual,
      ...Object.fromEntries(Object.entries(usual).map(([name, value]) => [name.toLowerCase(), value])),
      YARN_HTTPS_PROXY: url,
      MAVEN_OPTS: `${given.MAVEN_OPTS ?? ""} ${java}`,
      GRADLE_OPTS: `${given.GRADLE_OPTS ?? ""} ${java}`,
    };
  }

  /** Returns a function that lists the addresses refused since that function was last called. */
  watchRefusals(): () => string[] {
    let since = this.#refusals;
    return () => {
      const fresh = [...this.#blocked].filter(([, at]) => at > since).map(([address]) => address);
      since = this.#refusals;
      return fresh;
    };
  }

  /** Whether a server on this machine listens on the port, and the sandbox cannot reach it. */
  isShut(port: number): boolean {
    return listeningPorts("self").has(port) && !listeningPorts(this.keeper.pid).has(port);
  }

  /** Forwards the ports that the rules allow into the sandbox, for any protocol over TCP. */
  async letIn(): Promise<void> {
    const named = this.hooks.localPorts();
    const own = [...this.#outward.values()].map(portOf);
    const all = named.includes(undefined)
      ? [...listeningPorts("self").keys()].filter((port) => !own.includes(port))
      : [];
    const wanted = new Set(
      [...named.filter((port) => port !== undefined), ...all].filter((port) => this.hooks.allows("localhost", port)),
    );
    closeUnless(this.#inward, wanted);
    for (const port of wanted) {
      // A server inside the sandbox may already use the port. Commands should then reach that server.
      const server = this.#inward.has(port) ? undefined : await this.keeper.listen(port).catch(() => undefined);
      if (!server) continue;
      this.#inward.set(port, server);
      this.#relay(server, async () => connect({ host: "localhost", port, autoSelectFamily: true }));
    }
  }

  /** Forwards the ports of the sandbox's servers to this machine, for as long as `isRunning` returns true. */
  watchServers(isRunning: () => boolean): void {
    this.#watched.push(isRunning);
    this.#timer ??= setInterval(() => {
      this.dropEndedServers();
      if (this.#timer) void this.#letOut();
    }, WATCH_EVERY_MS).unref();
  }

  dropEndedServers(): void {
    const first = this.#watched.findIndex((isRunning) => isRunning());
    this.#watched.splice(0, first < 0 ? Infinity : first);
    if (first >= 0) return;
    clearInterval(this.#timer);
    this.#timer = undefined;
    closeUnless(this.#outward, new Set());
  }

  close(): void {
    clearInterval(this.#timer);
    for (const servers of [this.#inward, this.#outward]) closeUnless(servers, new Set());
    this.proxy.close();
    for (const socket of this.#connections) socket.destroy();
  }

  async #letOut(): Promise<void> {
    const before = this.#seen;
    this.#seen = listeningPorts(this.keeper.pid);
    closeUnless(this.#outward, this.#seen);
    for (const [port, host] of this.#seen) {
      const isOurs = this.#outward.has(port) || this.#inward.has(port) || port === portOf(this.proxy);
      // A port is forwarded only if two checks in a row find it open, which leaves out the short-lived servers of
      // tests.
      if (isOurs || !before.has(port) || this.#outward.size >= MAX_FORWARDED) continue;
      const server = createServer().unref();
      this.#outward.set(port, server);
      this.#relay(server, () => this.keeper.connect(host, port));
      const listen = (at: number): Promise<unknown> => once(server.listen(at, "127.0.0.1"), "listening");
      await listen(listeningPorts("self").has(port) ? 0 : port).catch(() => listen(0));
      this.hooks.forwarded(port, portOf(server));
    }
  }

  #relay(server: Server, dial: () => Promise<Socket>): void {
    server.on("connection", async (near) => {
      this.#track(near);
      const far = await dial().catch(() => undefined);
      if (!far || near.destroyed) {
        near.destroy();
        far?.destroy();
        return;
      }
      this.#track(far);
      pipeOneWay(near, far);
      pipeOneWay(far, near);
    });
    Object.assign(server, { allowHalfOpen: true });
  }

  #track(socket: Socket): void {
    this.#connections.add(socket);
    // Either side may disconnect at any time. Errors are ignored, because the other side sees the connection close.
    socket.on("error", () => {}).on("close", () => this.#connections.delete(socket));
  }

  async #toFilter(socket: Socket): Promise<void> {
    this.#track(socket);
    this.#filter ??= import("./proxy.ts").then(({ filteringProxy }) =>
      filteringProxy((host, port) => this.#admit(host, port)),
    );
    (await this.#filter).emit("connection", socket);
    socket.resume();
  }

  #admit(host: string, port: number): boolean {
    if (this.hooks.allows(host, port)) return true;
    if (this.#blocked.size >= MAX_BLOCKED) this.#blocked.clear();
    this.#blocked.set(`${host.includes(":") ? `[${host}]` : host}:${port}`, ++this.#refusals);
    return false;
  }
}

const portOf = (server: Server): number => (server.address() as AddressInfo | null)?.port ?? 0;

function pipeOneWay(from: Socket, to: Socket): void {
  from.allowHalfOpen = true;
  from.on("close", () => to.destroySoon());
  from.pipe(to);
}

function closeUnless(servers: Map<number, Server>, wanted: { has(port: number): boolean }): void {
  for (const [port, server] of servers) {
    if (wanted.has(port)) continue;
    server.close();
    servers.delete(port);
  }
}
