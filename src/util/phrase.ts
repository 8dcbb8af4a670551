import { messageOf } from "./text.ts";

export type Language = "en" | "zh";

/** Text that a person reads. The type requires every language, so a missing translation does not compile. */
export type Phrase = Record<Language, string>;

export const t = (en: string, zh: string): Phrase => ({ en, zh });

/** Builds a translated text by calling `build` once for each language. */
export const compose = (build: (language: Language) => string): Phrase => t(build("en"), build("zh"));

/** Wraps `say` so that a repeated phrase is passed on only once. */
export function onceEach(say: (phrase: Phrase) => void): (phrase: Phrase) => void {
  const said = new Set<string>();
  return (phrase) => {
    if (!said.has(phrase.en)) say(phrase);
    said.add(phrase.en);
  };
}

/** Marks a phrase that names `file`, so that a message around it need not name the file again. */
export const aboutFile = (file: string, phrase: Phrase): Phrase & { file: string } => ({ ...phrase, file });

export const plural = (n: number, one: string, many = `${one}s`): string => `${n} ${n === 1 ? one : many}`;

/** Reads the system's locale on Windows, which has no environment variable for the user's language. */
const systemLocale = (): string => (process.platform === "win32" ? Intl.DateTimeFormat().resolvedOptions().locale : "");

export const languageOf = (env: NodeJS.ProcessEnv): Language =>
  /^zh/i.test(env.LC_ALL || env.LC_MESSAGES || env.LANG || systemLocale()) ? "zh" : "en";

/** An error with a cause and a next step, ready to be shown. */
export class UserError extends Error {
  constructor(
    readonly phrase: Phrase,
    readonly exitCode: 1 | 2 = 1,
  ) {
    super(phrase.en);
  }
}

export const phraseOf = (error: unknown): Phrase =>
  error instanceof UserError ? error.phrase : compose(() => messageOf(error));
