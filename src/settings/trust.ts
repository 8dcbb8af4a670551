import { createHash } from "node:crypto";
import { readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { shortPath } from "../core/paths.ts";
import { isObject } from "../core/text.ts";
import { attempt, readJsonFile, readState, writeState } from "../host/files.ts";
import { namesIn } from "../host/paths.ts";
import { Problem } from "../words/phrase.ts";
import { settings } from "../words/settings.ts";

const MOST_FILES = 2000;
const LARGEST_HASHED_BYTES = 20 * 2 ** 20;

/** What a folder brings that could run code or redirect prompts, and whether the user has accepted exactly that. */
export class Trust {
  /** One line for each thing, to show to the user. */
  readonly items: string[];
  readonly #hash: string;
  readonly #file: string;

  /** `paths` are files and folders that may not exist. `endpoint` describes the folder's own, if it needs trust. */
  constructor(workspace: string, store: string, paths: string[], endpoint?: string) {
    const files: string[] = [];
    for (const path of paths) collect(path, files);
    const hash = createHash("sha256").update(JSON.stringify([files, endpoint]));
    for (const file of files) hash.update(`\0${fingerprint(file)}`);
    this.#hash = hash.digest("hex");
    this.#file = join(store, "trust.json");
    this.items = [
      ...files.map((file) => shortPath(file, workspace) + serversIn(file)),
      ...(endpoint ? [endpoint] : []),
    ];
  }

  get granted(): boolean {
    return this.items.length === 0 || readState<{ hash: string }>(this.#file).hash === this.#hash;
  }

  grant(): void {
    writeState(this.#file, { hash: this.#hash });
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
function collect(path: string, files: string[]): void {
  const stats = attempt(() => statSync(path, { throwIfNoEntry: false }));
  if (stats?.isFile() && files.push(path) > MOST_FILES)
    throw new Problem(settings.tooMuchToTrust(".reins", MOST_FILES), 2);
  if (stats?.isDirectory())
    for (const name of namesIn(path)) if (name !== "node_modules") collect(join(path, name), files);
}

function fingerprint(file: string): string {
  const { size, ctimeMs } = statSync(file);
  const bytes = size <= LARGEST_HASHED_BYTES ? attempt(() => readFileSync(file)) : undefined;
  return bytes ? createHash("sha256").update(bytes).digest("hex") : `${size} ${ctimeMs}`;
}

/** Says what an `.mcp.json` would start. */
function serversIn(file: string): string {
  const json = file.endsWith(".mcp.json") ? attempt(() => readJsonFile(file)) : undefined;
  const servers = isObject(json) && isObject(json.mcpServers) ? Object.values(json.mcpServers).filter(isObject) : [];
  const lines = servers.map(({ url, command, args = [] }) => url ?? [command, args].flat().join(" "));
  return lines.length > 0 ? ` (${lines.join("; ")})` : "";
}
