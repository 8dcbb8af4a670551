import type { ApprovalRequest } from "../../core/approval.ts";
import type {
  CardReply,
  MultipleChoice,
  Progress,
  Prompter,
  Question,
  TextQuestion,
  Tone,
} from "../../session/commands/prompter.ts";
import { texts as sessionTexts } from "../../session/texts.ts";
import { type Language, type Phrase, UserError } from "../../util/phrase.ts";
import type { Card } from "../../views/card.ts";
import type { Section } from "../../views/section.ts";
import type { Display } from "./state/display.ts";
import { MultiPicker } from "./state/multi-picker.ts";
import { Pager } from "./state/pager.ts";
import { Picker } from "./state/picker.ts";
import { Prompt } from "./state/prompt.ts";
import type { Tab } from "./state/tab.ts";

/** Shows messages and questions in one conversation's tab. */
export class ScreenPrompter implements Prompter {
  readonly canAsk = true;
  readonly language: Language;

  constructor(
    private readonly tab: Tab,
    private readonly display: Display,
  ) {
    this.language = display.language;
  }

  say(words: Phrase | string, tone: Tone = "info", tight = false): void {
    const text = typeof words === "string" ? words : words[this.language];
    this.tab.view.chat.items.push({ type: "said", text, tone, tight });
    this.tab.changed();
  }

  flash(phrase: Phrase): void {
    if (this.tab.isInView) this.display.flash(phrase);
  }

  async page(title: string, sections: Section[], signal?: AbortSignal): Promise<void> {
    const copy = (text: string): void => this.display.copy(text);
    await this.tab.dialogs.open((done) => new Pager(title, sections, { close: () => done(undefined), copy }), signal);
  }

  pick<Value>(question: Question<Value>, signal?: AbortSignal): Promise<Value | undefined> {
    return this.tab.dialogs.ask(question, (done) => new Picker(question, done), signal);
  }

  pickMany<Value>(question: MultipleChoice<Value>, signal?: AbortSignal): Promise<Value[] | undefined> {
    return this.tab.dialogs.ask(question, (done) => new MultiPicker(question, done), signal);
  }

  ask(question: TextQuestion, signal?: AbortSignal): Promise<string | undefined> {
    return this.tab.dialogs.ask(question, (done) => new Prompt(question, done), signal);
  }

  card(card: Card, request: ApprovalRequest, signal: AbortSignal): Promise<CardReply> {
    return this.tab.dialogs.showCard(card, request, signal);
  }

  progress(card: Card, stop: () => void): Progress {
    return this.tab.dialogs.showProgress(card, stop);
  }

  /** Shows `label` as the current activity while `work` runs. A conversation has only one activity at a time. */
  async during<Value>(label: Phrase, work: () => Promise<Value>): Promise<Value> {
    const { tab, display } = this;
    if (tab.view.activity) throw new UserError(sessionTexts.busy);
    const since = Date.now();
    tab.view.activity = { label, since };
    tab.setOffer(undefined);
    display.pacer.now();
    try {
      return await work();
    } finally {
      tab.view.activity = undefined;
      tab.view.trace.abandon(Date.now());
      display.notifyIfAway(since, tab.view.trace.receipt);
      display.pacer.soon();
    }
  }
}
