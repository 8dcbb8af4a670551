import { startsWithSlash } from "../../../session/commands/names.ts";
import type { Editor } from "./editor.ts";
import { PathSearch } from "./path-search.ts";

export interface Completion {
  label: string;
  note: string;
  /** Replaces the text from `from` to the caret. */
  text: string;
  from: number;
}

const MAX_OFFERED = 50;
const MENTION = /(?<![\w.])@(?:"([^"\n]*)|([^\s@"]*))$/;
/** Matches a path that may lead out of the workspace. Such a path is completed one folder at a time. */
const OUTSIDE = /^(\.\.?|~|[A-Za-z]:)?\//;

/** What the word at the caret could become: a command after `/`, a path after `@`. */
export class Completions {
  readonly #listings = new Map<string, PathSearch>();
  #asked = "";
  #found: Completion[] = [];

  constructor(
    private readonly commands: (typed: string) => { name: string; note: string }[],
    private readonly listFiles: () => Promise<string[]>,
    private readonly changed: () => void,
    private readonly listFolder: (typed: string) => Promise<string[]>,
  ) {}

  for({ text, caret }: Editor): Completion[] {
    const before = text.slice(0, caret);
    if (before === this.#asked) return this.#found;
    this.#asked = before;
    this.#found = startsWithSlash(text) && !/[\s/]/.test(text.slice(1)) ? this.#commands(before) : this.#paths(before);
    return this.#found;
  }

  #commands(typed: string): Completion[] {
    const wanted = typed.slice(1).normalize("NFKC").toLowerCase();
    const rank = (name: string): number => {
      if (name === wanted) return 0;
      return name.startsWith(wanted) ? 1 : 2;
    };
    const fitting = this.commands(wanted).filter(({ name }) => name.toLowerCase().includes(wanted));
    return fitting
      .sort((a, b) => rank(a.name) - rank(b.name))
      .map(({ name, note }) => ({ label: `/${name}`, note, text: `/${name} `, from: 0 }));
  }

  /** Completes a path. The files are listed again for each new @mention. */
  #paths(before: string): Completion[] {
    // After /model, an `@` names an endpoint.
    const isModelCommand = /^[/／、](reins:)?model\s/i.test(before);
    const [mention, quoted, bare] = (!isModelCommand && MENTION.exec(before.slice(-300))) || [];
    const wanted = quoted ?? bare;
    if (wanted === undefined) this.#listings.clear();
    if (!mention || wanted === undefined || /[:：]\d/.test(wanted)) return [];
    const folder = OUTSIDE.test(wanted) ? wanted.slice(0, wanted.lastIndexOf("/") + 1) : "";
    const name = wanted.slice(folder.length);
    const listing = this.#list(folder);
    const hidesDotFiles = folder !== "" && !name.startsWith(".");
    const search = hidesDotFiles ? new PathSearch(listing.paths.filter((entry) => !entry.startsWith("."))) : listing;
    const names = name ? search.find(name, MAX_OFFERED) : search.paths.slice(0, MAX_OFFERED);
    return names.map((each) => ({
      label: folder + each,
      note: "",
      text: formatMention(folder + each, folder !== "" && each.endsWith("/")),
      from: before.length - mention.length,
    }));
  }

  /** Returns the entries loaded so far for a typed folder, or for the whole workspace if `folder` is empty. */
  #list(folder: string): PathSearch {
    const known = this.#listings.get(folder);
    if (known) return known;
    const empty = new PathSearch([]);
    this.#listings.set(folder, empty);
    const listing = folder ? this.listFolder(folder) : this.listFiles().then((all) => [...all, ...foldersOf(all)]);
    listing.then(
      (paths) => {
        if (this.#listings.has(folder)) this.#listings.set(folder, new PathSearch(paths));
        this.#asked = "";
        this.changed();
      },
      // Ignore errors, because a mistyped or unreadable folder simply has no completions.
      () => {},
    );
    return empty;
  }
}

/**
 * Formats an @mention. If `goesOn` is true, the mention is left unfinished, so that the menu shows that folder's
 * contents.
 */
function formatMention(path: string, goesOn: boolean): string {
  if (!/\s/.test(path)) return goesOn ? `@${path}` : `@${path} `;
  return goesOn ? `@"${path}` : `@"${path}" `;
}

function foldersOf(files: string[]): Set<string> {
  const folders = new Set<string>();
  for (const file of files) {
    if (folders.has(file.slice(0, file.lastIndexOf("/") + 1))) continue;
    for (let end = file.indexOf("/"); end >= 0; end = file.indexOf("/", end + 1)) folders.add(file.slice(0, end + 1));
  }
  return folders;
}
