import { mkdirSync, readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Script } from "node:vm";

/**
 * A script, with the code that earlier runs compiled for it. Node's own cache lacks the functions that are compiled
 * when first called, which is most of them, and Node 20 has none. A cache that cannot be read or written only costs time.
 */
export class CachedScript {
  readonly #script: Script;
  /** The front ends that had run when the cache was written. Their names are its first line. */
  readonly #covered: Set<string>;

  /** V8 tells scripts apart by their length alone, so `build` must name the content. */
  constructor(
    path: string,
    private readonly build: string,
    private readonly findFolder: () => string,
  ) {
    const stored = this.#read();
    const lineEnd = stored?.indexOf("\n") ?? 0;
    const cachedData = stored?.subarray(lineEnd + 1);
    // The build leaves only ASCII.
    this.#script = new Script(readFileSync(path, "latin1"), { filename: path, cachedData });
    const isUsed = this.#script.cachedDataRejected === false;
    this.#covered = new Set(isUsed ? stored?.toString("latin1", 0, lineEnd).split(",") : []);
  }

  run(): unknown {
    return this.#script.runInThisContext();
  }

  /** Stores all that has been compiled so far, once for each front end. */
  keep(frontEnd: string): void {
    if (this.#covered.has(frontEnd)) return;
    this.#covered.add(frontEnd);
    try {
      this.#write(Buffer.concat([Buffer.from(`${[...this.#covered]}\n`), this.#script.createCachedData()]));
    } catch {
      // A home that is full or read-only is reported when the conversation is saved.
    }
  }

  get #name(): string {
    return `${this.build}-${process.version}-${process.arch}`;
  }

  #read(): Buffer | undefined {
    try {
      return readFileSync(join(this.findFolder(), this.#name));
    } catch {
      return undefined;
    }
  }

  /** V8 checks only a cache's header and length, so none may ever be seen half written, even after a power cut. */
  #write(content: Buffer): void {
    const folder = this.findFolder();
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    for (const name of readdirSync(folder))
      if (/^[\da-f]+-v\d/.test(name) && !name.startsWith(this.build)) rmSync(join(folder, name), { force: true });
    const draft = join(folder, `${this.#name}.${process.pid}`);
    try {
      writeFileSync(draft, content, { mode: 0o600, flush: true });
      renameSync(draft, join(folder, this.#name));
    } finally {
      rmSync(draft, { force: true });
    }
  }
}
