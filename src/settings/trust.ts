import { hash } from "node:crypto";
import { existsSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { shortPath } from "../core/paths.ts";
import { tolerate, UNREACHABLE } from "../host/errors.ts";
import { readState, writeState } from "../host/files.ts";
import { namesIn } from "../host/paths.ts";
import { UserError } from "../i18n/phrase.ts";
import { settings } from "../i18n/settings.ts";

const MOST_ENTRIES = 2000;
const LARGEST_HASHED_BYTES = 20 * 2 ** 20;

/** The endpoint is kept apart from the files: a flag that overrides it for one run must not cost them their trust. */
type Accepted = { hash: string; endpoint?: string };

/** What a folder brings that could run code or redirect prompts, and whether the user has accepted exactly that. */
export class Trust {
  /** One line for each thing, to show to the user. */
  readonly items: string[];
  /** Undefined if there is too much to look through. */
  readonly #hash?: string;
  readonly #file: string;

  /** `paths` are files and folders that may not exist. `endpoint` describes the folder's own, if it needs trust. */
  constructor(
    workspace: string,
    store: string,
    paths: string[],
    private readonly endpoint?: string,
    /** What to say after a file's name. */
    details: Record<string, string> = {},
  ) {
    const files = filesUnder(paths);
    this.#hash = files && hash("sha256", JSON.stringify(files.map((file) => [file, fingerprint(file)])));
    this.#file = join(store, "trust.json");
    this.items = [
      ...(files ?? paths.filter(existsSync)).map((path) => shortPath(path, workspace) + (details[path] ?? "")),
      ...(endpoint ? [endpoint] : []),
    ];
  }

  get granted(): boolean {
    if (this.items.length === 0) return true;
    if (!this.#hash) return false;
    const accepted = readState<Accepted>(this.#file);
    return accepted.hash === this.#hash && (!this.endpoint || accepted.endpoint === this.endpoint);
  }

  /** Throws if a later change could pass unnoticed. */
  grant(): void {
    if (!this.#hash) throw new UserError(settings.tooMuchToTrust(MOST_ENTRIES), 2);
    writeState<Accepted>(this.#file, { hash: this.#hash, endpoint: this.endpoint });
  }

  /** The user said no to exactly this, and is not asked again. */
  get declined(): boolean {
    return readState<{ declined: string }>(this.#file).declined === this.#hash;
  }

  decline(): void {
    writeState(this.#file, { declined: this.#hash });
  }
}

/** Follows links, since loading would. A plugin's installed packages are left out: their lockfile stands for them. */
function filesUnder(paths: string[]): string[] | undefined {
  const found = new Set(paths);
  const files: string[] = [];
  for (const path of found) {
    if (found.size > MOST_ENTRIES) return undefined;
    const stats = tolerate(UNREACHABLE, () => statSync(path));
    if (stats?.isFile()) files.push(path);
    if (stats?.isDirectory())
      for (const name of namesIn(path)) if (name !== "node_modules") found.add(join(path, name));
  }
  return files;
}

function fingerprint(file: string): string {
  const { size, ctimeMs } = statSync(file);
  const bytes = size <= LARGEST_HASHED_BYTES ? tolerate(UNREACHABLE, () => readFileSync(file)) : undefined;
  return bytes ? hash("sha256", bytes) : `${size} ${ctimeMs}`;
}
