/** What a message may name without `@`. */
export interface Mentions {
  /** Words that look like paths. */
  files: string[];
  /** Words that can only be code, such as `parse_links`, `IntRange` or `Cart.total`. */
  identifiers: string[];
  /** Capitalized words inside a sentence. Each may be the name of a class, or just a word. */
  capitalized: string[];
  asksForTests: boolean;
  asksForChangelog: boolean;
}

/** A longer message, or one with more names, is probably a log or a listing. */
const MAX_LENGTH = 2000;
const MAX_NAMES = 8;
/**
 * Patterns for file names. Chinese text can touch a name without a space, so names are matched both with and without
 * non-ASCII letters.
 */
const PATHS = [/(?<![@\w./-])[\w./-]*\w/g, /(?<![@\p{L}\d_./-])[\p{L}\d_./-]*[\p{L}\d]/gu];
const LOOKS_LIKE_FILE = /[./]\w|^[A-Z]\w+file$/;
const NAME = /(?<![\w@./#$-])[A-Za-z_]\w*(?:(?:\.|::)[A-Za-z_]\w*)*(?![\w/-])/g;
const FILE_ENDING = /\.(?:[cm]?[jt]sx?|py|go|rs|java|cs|c|h|cpp|md|rst|txt|json|toml|ya?ml|html|css|sh|com|org)$/i;
const COMPOUND = /[a-z\d]_[a-z\d]|[a-z][A-Z]|[A-Z]{2}[a-z]{2}|[A-Z]_[A-Z]|\w\w(?:\.|::)\w\w/;
const FORBIDS_READING =
  /\b(?:do not|don['’]t|never|without|avoid)\b[^.\n]{0,30}\b(?:read|open|look|send|shar|access|view)|(?:不要|不许|不准|不用|禁止|别|勿).{0,12}(?:读|看|打开|发送|访问)/i;

/**
 * Returns undefined if there is nothing to look for. A message that asks for tests and names no code is taken to mean
 * what `listRecent` returns.
 */
export function findMentions(typed: string, listRecent = (): string[] => []): Mentions | undefined {
  if (typed.length > MAX_LENGTH || FORBIDS_READING.test(typed)) return undefined;
  const mayNameFile = /[./]\w|[A-Z]\w+file\b/.test(typed);
  const words = mayNameFile ? PATHS.flatMap((pattern) => typed.match(pattern) ?? []) : [];
  const files = words.filter((word) => LOOKS_LIKE_FILE.test(word));
  const { identifiers, capitalized } = findNames(typed);
  const wantsNewTests = /\b(?:add|write|with|and)\b[^.\n]{0,20}\btests?\b|[加补写].{0,6}(?:测试|单测)/i.test(typed);
  if (wantsNewTests && files.length + identifiers.length === 0) identifiers.push(...listRecent());
  const asksForChangelog = /change ?log|release notes|(?:更新|变更|修改)(?:日志|记录)/i.test(typed);
  if (files.length + identifiers.length + capitalized.length === 0 && !asksForChangelog) return undefined;
  return { files, identifiers, capitalized, asksForChangelog, asksForTests: /\btest|测试|单测/i.test(typed) };
}

function findNames(typed: string): Pick<Mentions, "identifiers" | "capitalized"> {
  const identifiers = new Set<string>();
  const capitalized = new Set<string>();
  for (const { 0: word, index } of typed.matchAll(NAME)) {
    if (word.length < 3 || FILE_ENDING.test(word)) continue;
    const before = typed.slice(0, index);
    const isMarked = before.endsWith("`") || typed.startsWith("(", index + word.length);
    if (isMarked || COMPOUND.test(word)) identifiers.add(word.replaceAll("::", "."));
    else if (/^[A-Z][a-z]+$/.test(word) && !/(?:^|[.!?:\n])[\s"'*-]*$/.test(before)) capitalized.add(word);
  }
  if (identifiers.size > MAX_NAMES) return { identifiers: [], capitalized: [] };
  return { identifiers: [...identifiers], capitalized: [...capitalized].slice(0, MAX_NAMES - identifiers.size) };
}
