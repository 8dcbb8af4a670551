/** What a message may name without `@`. */
export interface Mentions {
  /** Words that look like paths. */
  files: string[];
  /** Words that can only be code, such as `parse_links`, `IntRange` or `Cart.total`. */
  identifiers: string[];
  /** Capitalized words inside a sentence. Each may be the name of a class, or just a word. */
  capitalized: string[];
  /** Plain words that the message calls code, as in "the sort and merge functions". */
  described: { word: string; kind: string }[];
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
const KIND =
  "function|method|helper|filter|decorator|validator|handler|middleware|hook|command|class|函数|方法|过滤器|装饰器";
const DESCRIBED = new RegExp(
  `(?:\\bthe |[^\\0-\\x7f] ?)([a-z]{3,}(?:(?:, |,? and | or | ?[和与、] ?)[a-z]{3,}){0,2}) ?(${KIND})(?:e?s)?(?![a-z])`,
  "gi",
);
/** Words that stand before "function" without being its name. */
const NOT_A_NAME =
  /^(?:and|same|new|old|other|first|last|next|whole|following|existing|current|test|base|parent|right)$/;
const FORBIDS_READING =
  /\b(?:do not|don['’]t|never|without|avoid)\b[^.\n]{0,30}\b(?:read|open|look|send|shar|access|view)|(?:不要|不许|不准|不用|禁止|别|勿).{0,12}(?:读|看|打开|发送|访问)/i;

/** What the conversation was about before a message. */
export interface Recent {
  /** The user's previous message. */
  typed: string;
  /** The definitions that the model read by name to answer it. */
  symbols: string[];
}

/**
 * Returns undefined if there is nothing to look for. A message that asks for tests and names no code is taken to mean
 * the recent code, and one that asks for "the same" wants tests if the previous one did.
 */
export function findMentions(typed: string, recall = (): Recent => ({ typed: "", symbols: [] })): Mentions | undefined {
  if (typed.length > MAX_LENGTH || FORBIDS_READING.test(typed)) return undefined;
  const mayNameFile = /[./]\w|[A-Z]\w+file\b/.test(typed);
  const words = mayNameFile ? PATHS.flatMap((pattern) => typed.match(pattern) ?? []) : [];
  const files = words.filter((word) => LOOKS_LIKE_FILE.test(word));
  const { identifiers, capitalized } = findNames(typed);
  const wantsNewTests = /\b(?:add|write|with|and)\b[^.\n]{0,20}\btests?\b|[加补写].{0,6}(?:测试|单测)/i.test(typed);
  const described = findDescribed(typed);
  if (wantsNewTests && files.length + identifiers.length + described.length === 0) {
    const recent = recall();
    const named = findMentions(recent.typed)?.identifiers ?? [];
    identifiers.push(...(named.length > 0 ? named : recent.symbols));
  }
  const asksForChangelog = /change ?log|release notes|(?:更新|变更|修改)(?:日志|记录)/i.test(typed);
  if (files.length + identifiers.length + capitalized.length + described.length === 0 && !asksForChangelog)
    return undefined;
  const request = /\bthe same\b|\blikewise\b|同样|一样/i.test(typed) ? `${typed}\n${recall().typed}` : typed;
  const asksForTests = /\btest|测试|单测/i.test(request);
  return { files, identifiers, capitalized, described, asksForChangelog, asksForTests };
}

function findDescribed(typed: string): Mentions["described"] {
  const all = [...typed.matchAll(DESCRIBED)].flatMap(([, list = "", kind = ""]) =>
    (list.match(/\b[a-z]{3,}\b/g) ?? []).map((word) => ({ word, kind })),
  );
  return all.filter(({ word }) => !NOT_A_NAME.test(word)).slice(0, MAX_NAMES);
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
