import type { ApprovalRequest } from "../../core/approval.ts";
import type { Language, Phrase } from "../../util/phrase.ts";
import type { Card } from "../../views/card.ts";
import { type Section, sectionsAsText } from "../../views/section.ts";
import {
  CannotAsk,
  type CardReply,
  type MultipleChoice,
  type Progress,
  type Prompter,
  type Question,
  type TextQuestion,
  type Tone,
} from "./prompter.ts";

/** A prompter that only writes text. A front end that can also ask overrides the questions. */
export class TextPrompter implements Prompter {
  readonly canAsk: boolean = false;

  constructor(
    readonly language: Language,
    private readonly write: (text: string, tone: Tone) => void,
  ) {}

  say(text: Phrase | string, tone: Tone = "info"): void {
    this.write(typeof text === "string" ? text : text[this.language], tone);
  }

  flash(phrase: Phrase): void {
    this.say(phrase);
  }

  async page(title: string, sections: Section[]): Promise<void> {
    this.say(`${title}\n\n${sectionsAsText(sections)}`.trim());
  }

  async pick<Value>(question: Question<Value>, _signal?: AbortSignal): Promise<Value | undefined> {
    throw new CannotAsk(question);
  }

  async pickMany<Value>(question: MultipleChoice<Value>, _signal?: AbortSignal): Promise<Value[] | undefined> {
    throw new CannotAsk(question);
  }

  async ask(question: TextQuestion, _signal?: AbortSignal): Promise<string | undefined> {
    throw new CannotAsk(question);
  }

  async card(card: Card, _request: ApprovalRequest, _signal: AbortSignal): Promise<CardReply> {
    throw new CannotAsk({ title: card.question });
  }

  progress(_card: Card): Progress {
    return { update() {}, end() {} };
  }

  during<Value>(_label: Phrase, work: () => Promise<Value>): Promise<Value> {
    return work();
  }
}
