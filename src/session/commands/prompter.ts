import type { ApprovalRequest } from "../../core/approval.ts";
import type { Language, Phrase } from "../../util/phrase.ts";
import type { Card } from "../../views/card.ts";
import type { Choice as CardChoice } from "../../views/card-choices.ts";
import type { Section } from "../../views/section.ts";

/** A "progress" text is not part of the result, so it is printed on standard error. */
export type Tone = "info" | "plain" | "progress" | "ok" | "warning" | "failed";

export interface Choice<Value> {
  label: string;
  note?: string;
  value: Value;
  /** A shortcut key that selects this choice. */
  key?: string;
}

/** Makes a choice of each value. Its label is the text that has the value as its key. */
export const listChoices = <Value extends string>(
  values: Value[],
  labels: Record<NoInfer<Value>, Phrase>,
  language: Language,
): Choice<Value>[] => values.map((value) => ({ label: labels[value][language], value }));

/** Makes a choice that shows its shortcut key. */
export function keyedChoice<Value>(language: Language, label: Phrase, value: Value, key: string): Choice<Value> {
  return { label: label[language], value, key, note: key };
}

/**
 * How many files a report lists. A preview can scroll, but the result's headline must stay on the screen. Printed output
 * has no height limit.
 */
export const MAX_NAMED = { preview: 200, onScreen: 6, printed: 1000 };

export interface Question<Value> {
  title: string;
  /** Shown above the choices. */
  text?: string;
  choices: Choice<Value>[];
  /** The index of the current or recommended choice. */
  selected?: number;
  /** The question comes from the model, so the user may be away or typing something else. */
  isFromModel?: boolean;
  /** If true, typing filters the list. */
  filtered?: boolean;
  /** Turns a text that is not in the list into a choice. */
  other?(typed: string): Choice<Value>;
}

export interface MultipleChoice<Value> extends Pick<Question<Value>, "title" | "text" | "choices" | "isFromModel"> {
  /** The values that are ticked at first. */
  ticked?: Value[];
}

export interface TextQuestion extends Pick<Question<unknown>, "isFromModel"> {
  title: string;
  initial?: string;
  /** The answer is a secret, and is not displayed. */
  hidden?: boolean;
  /** The answer is expected to have several lines. */
  multiline?: boolean;
}

/** The answer to an approval card, or the step that the user wants before answering. */
export type CardReply = Pick<CardChoice, "answer" | "prompt">;

/** The display of a rehearsal that is running. */
export interface Progress {
  update(card: Card): void;
  end(): void;
}

/**
 * All the ways to tell or ask the user something. Each front end implements it. A question returns undefined if the
 * user cancels it, and throws `CannotAsk` if nobody can answer it.
 */
export interface Prompter {
  readonly language: Language;
  /** Whether `pick`, `pickMany` and `ask` reach a person. */
  readonly canAsk: boolean;
  /** A `tight` text follows the previous one with no empty line. */
  say(text: Phrase | string, tone?: Tone, tight?: boolean): void;
  /** A brief confirmation that need not stay in view. */
  flash(phrase: Phrase): void;
  page(title: string, sections: Section[], signal?: AbortSignal): Promise<void>;
  pick<Value>(question: Question<Value>, signal?: AbortSignal): Promise<Value | undefined>;
  pickMany<Value>(question: MultipleChoice<Value>, signal?: AbortSignal): Promise<Value[] | undefined>;
  ask(question: TextQuestion, signal?: AbortSignal): Promise<string | undefined>;
  /** Shows an approval card. Rejects when `signal` aborts. */
  card(card: Card, request: ApprovalRequest, signal: AbortSignal): Promise<CardReply>;
  /** Shows a card that needs no answer. Its only choice calls `stop`. */
  progress(card: Card, stop: () => void): Progress;
  /** Shows that the user is waiting for `work`. */
  during<Value>(label: Phrase, work: () => Promise<Value>): Promise<Value>;
}

/** Thrown if a command needs an answer but the front end cannot ask the user. */
export class CannotAsk extends Error {
  constructor(readonly question: { title: string; choices?: Choice<unknown>[] }) {
    super(question.title);
  }
}
