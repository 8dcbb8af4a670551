import { Secrets } from "../secrets/secrets.ts";
import type { Settings } from "../settings/settings.ts";
import { Processes } from "../system/processes/processes.ts";
import { Toolbox } from "../tools/toolbox.ts";
import { findGlob } from "../util/path-globs.ts";
import type { Phrase } from "../util/phrase.ts";
import { onceEach } from "../util/phrase.ts";
import type { Folders } from "./folders.ts";
import { LargeResults } from "./large-results.ts";
import { SavedRules } from "./storage/saved-rules.ts";
import { maxBytesIn, Storage } from "./storage/storage.ts";

interface OpenCheckout {
  settings: Settings;
  folders: Folders;
  close(): Promise<void>;
}

/** What belongs to a repository for one run: its settings, rules, tools and known secrets. */
export class Project {
  readonly processes = new Processes();
  readonly toolbox = new Toolbox();
  readonly storage: Storage;
  readonly secrets: Secrets;
  readonly rules: SavedRules;
  readonly largeResults: LargeResults;
  /** The access that the user has granted to the sandbox until Reins exits. */
  readonly grants = { hosts: [] as string[], readable: [] as string[], withoutCopy: [] as string[] };
  /** The open checkouts (the workspace and its copies). Their folders are searched for secret files. */
  readonly checkouts = new Set<OpenCheckout>();
  readonly #closers: (() => void)[] = [];

  constructor(
    readonly settings: Settings,
    readonly warn: (phrase: Phrase) => void,
  ) {
    const { reinsHome, env } = settings;
    this.storage = new Storage(reinsHome, maxBytesIn(settings.config), warn);
    this.grants.readable.push(...settings.sandboxReadable);
    const folders = (): Folders[] => [...this.checkouts].map((checkout) => checkout.folders);
    this.secrets = new Secrets({
      roots: () => [...folders().flatMap(({ roots }) => roots), ...this.grants.readable],
      reinsHome,
      isForbidden: (path) => [...this.checkouts].some((each) => findGlob(each.settings.secret, path)),
      listed: (folder, stats) =>
        folders()
          .map((each) => each.listEntries(folder, stats))
          .find(Boolean),
      stampNames: async (root) =>
        folders()
          .find(({ roots }) => roots.includes(root))
          ?.stampNames(root),
      warn,
    });
    for (const [name, key] of settings.keys) this.secrets.addKey(name, key);
    this.secrets.addEnvironment(env);
    this.rules = new SavedRules(settings, warn);
    this.largeResults = new LargeResults(settings);
  }

  /** Every rule that allows something, wherever it came from. */
  get allow(): string[] {
    return [...this.settings.allow, ...this.rules.all, ...this.grants.hosts];
  }

  /** Shows each distinct warning only once, so that it is not repeated at every turn. */
  readonly warnOnce = onceEach((phrase) => this.warn(phrase));

  /** Registers a callback that runs when the project closes, before its processes are ended. */
  onClose(close: () => void): void {
    this.#closers.push(close);
  }

  /** Ends every process, and closes the checkouts. */
  async close(): Promise<void> {
    for (const close of this.#closers.splice(0)) close();
    this.secrets.close();
    await Promise.all([...this.checkouts].map((checkout) => checkout.close()));
    this.largeResults.prune();
    await this.storage.close();
  }
}
