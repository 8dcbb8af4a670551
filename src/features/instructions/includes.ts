import { asSaved } from "../../system/files/paths.ts";
import { resolveTyped } from "../../system/platform.ts";
import { kindOf } from "./walk.ts";

export interface Include {
  path: string;
  exists: boolean;
}

const MAX_MENTIONS = 200;
const FENCED = /^[ \t]*(`{3,}|~{3,})[^`\n]*\n[\s\S]*?(?:^[ \t]*\1|(?![\s\S]))/gm;
const CODE_OR_COMMENT = /(`{1,3})[^`\n]+\1|<!--[\s\S]{0,5000}?-->/g;
const MENTION = /(?<![\w./@\\-])@(?:"([^"\n]{1,300})"|((?:\\ |[^\s@]){1,300}))/g;
/** Matches a mention that can only mean a file, and not a package, a person or a decorator. */
const LOOKS_LIKE_FILE = /^(?:(?:\.{1,2}|~)\/[\w./-]*\w|[^*<{$]*?\.(?:md|mdc|txt|json|ya?ml|toml)\b)/i;

/** Returns the distinct @mentions without their `@`, up to `MAX_MENTIONS`. Skips code and HTML comments. */
export function mentionsIn(text: string): string[] {
  if (!text.includes("@")) return [];
  const prose = text.replace(FENCED, "").replace(CODE_OR_COMMENT, " ");
  const words = [...prose.matchAll(MENTION)].map(([, quoted, bare = ""]) => quoted ?? bare.replaceAll("\\ ", " "));
  return [...new Set(words)].slice(0, MAX_MENTIONS);
}

/**
 * Resolves an @mention to a file in the first of `folders` that has it. Returns undefined if the mention does not mean
 * a file.
 */
export function includeFor(mention: string, folders: string[]): Include | undefined {
  const word = mention.replace(/(?<=\S)\\(?=\w)/g, "/");
  // Punctuation or Chinese text may follow a path without a space, so this takes the longest prefix that exists.
  for (let end = word.length; end > 0; end--) {
    if (/^(\.?[a-z\d]|[/-]|_\w)/i.test(word.slice(end))) continue;
    const paths = folders.map((folder) => asSaved(resolveTyped(folder, word.slice(0, end))));
    const path = paths.find((each) => kindOf(each) === "file");
    if (path) return { path, exists: true };
  }
  const [meant] = LOOKS_LIKE_FILE.exec(word) ?? [];
  const path = meant && resolveTyped(folders[0] ?? "", meant);
  return path && !kindOf(path) ? { path, exists: false } : undefined;
}
