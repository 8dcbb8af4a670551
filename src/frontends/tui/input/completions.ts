import fuzzysort from "fuzzysort";
import { startsWithSlash } from "../../../session/commands/names.ts";
import type { Editor } from "./editor.ts";

export interface Completion {
  label: string;
  note: string;
  /** Replaces the text from `from` to the caret. */
  text: string;
  from: number;
}

const MAX_OFFERED = 50;

/** What the word at the caret could become: a command after `/`, a path after `@`. */
export class Completions {
  #files?: string[];
  #asked = "";
  #found: Completion[] = [];

  constructor(
    private readonly commands: (typed: string) => { name: string; note: string }[],
    private readonly listFiles: () => Promise<string[]>,
    private readonly changed: () => void,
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
    const wanted = isModelCommand ? undefined : /(?<![\w.])@([^\s@"]*)$/.exec(before.slice(-300))?.[1];
    if (wanted === undefined) this.#files = undefined;
    if (wanted === undefined || /[:：]\d/.test(wanted)) return [];
    if (!this.#files) {
      this.#files = [];
      void this.listFiles().then(
        (files) => {
          this.#files = this.#files && [...files, ...foldersOf(files)];
          this.#asked = "";
          this.changed();
        },
        () => {},
      );
    }
    const paths = wanted
      ? fuzzysort.go(wanted, this.#files, { limit: MAX_OFFERED, threshold: 0.2 }).map(({ target }) => target)
      : this.#files.slice(0, MAX_OFFERED);
    return paths.map((path) => ({
      label: path,
      note: "",
      text: /\s/.test(path) ? `@"${path}" ` : `@${path} `,
      from: before.length - wanted.length - 1,
    }));
  }
}

function foldersOf(files: string[]): Set<string> {
  const folders = new Set<string>();
  for (const file of files)
    for (let end = file.indexOf("/"); end >= 0; end = file.indexOf("/", end + 1)) folders.add(file.slice(0, end + 1));
  return folders;
}
