import { hash } from "node:crypto";
import { mkdirSync, readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Script } from "node:vm";

interface Cache {
  /** The kinds of work that had been done when the cache was written. */
  covered: string[];
  code: Buffer;
}

interface CachePlace {
  /** V8 compares only the length of a script with its cache, so this must identify the content. */
  build: string;
  /** Tells the caches of one build apart. */
  name: string;
  findFolder(): string;
}

/**
 * Loads a script with a V8 code cache from earlier runs. Node's own cache omits lazily compiled functions, which are
 * the majority, and Node 20 has no such cache. If the cache cannot be read or written, startup is only slower.
 */
export class CachedScript {
  readonly #script: Script;
  readonly #covered: string[];

  constructor(
    path: string,
    private readonly place: CachePlace,
  ) {
    const cache = this.#read();
    // The built script is pure ASCII, and latin1 is the fastest way to decode ASCII.
    this.#script = new Script(readFileSync(path, "latin1"), { filename: path, cachedData: cache?.code });
    this.#covered = cache && !this.#script.cachedDataRejected ? cache.covered : [];
  }

  run(): unknown {
    return this.#script.runInThisContext();
  }

  /** Saves the code compiled so far to the cache, unless the cache already covers this kind of work. */
  keep(work: string): void {
    if (this.#covered.includes(work)) return;
    this.#covered.push(work);
    try {
      this.#write({ covered: this.#covered, code: this.#script.createCachedData() });
    } catch {
      // Ignore the error. A full or read-only Reins home folder is reported when the conversation is saved.
    }
  }

  get #name(): string {
    return `${this.place.build}-${process.version}-${process.arch}-${this.place.name}`;
  }

  /**
   * Reads the cache file. Its first line holds a hash of the code, and the kinds of work that the code covers.
   * The hash is checked here, because V8 would run damaged code.
   */
  #read(): Cache | undefined {
    try {
      const stored = readFileSync(join(this.place.findFolder(), this.#name));
      const lineEnd = stored.indexOf("\n");
      const [digest, ...covered] = stored.toString("latin1", 0, lineEnd).split(" ");
      const code = stored.subarray(lineEnd + 1);
      return digest === hash("sha1", code) ? { covered, code } : undefined;
    } catch {
      return undefined;
    }
  }

  #write({ covered, code }: Cache): void {
    const folder = this.place.findFolder();
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    for (const name of readdirSync(folder))
      if (/^[\da-f]+-v\d/.test(name) && !name.startsWith(this.place.build)) rmSync(join(folder, name), { force: true });
    const firstLine = Buffer.from(`${[hash("sha1", code), ...covered].join(" ")}\n`);
    const draft = join(folder, `${this.#name}.${process.pid}`);
    try {
      writeFileSync(draft, Buffer.concat([firstLine, code]), { mode: 0o600 });
      renameSync(draft, join(folder, this.#name));
    } finally {
      rmSync(draft, { force: true });
    }
  }
}
