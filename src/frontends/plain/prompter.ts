import type { ApprovalRequest } from "../../core/approval.ts";
import { commandIn } from "../../session/commands/names.ts";
import { printError, printLine } from "../../session/commands/output.ts";
import type { CardReply, MultipleChoice, Progress, Question, TextQuestion } from "../../session/commands/prompter.ts";
import { TextPrompter } from "../../session/commands/text-prompter.ts";
import { texts as sessionTexts } from "../../session/texts.ts";
import { joined, oneLine } from "../../util/format.ts";
import type { Language, Phrase } from "../../util/phrase.ts";
import { type Card, cardText } from "../../views/card.ts";
import { parseCardReply, parseChoice, parseChoices } from "./answers.ts";
import type { LineReader } from "./lines.ts";
import { texts } from "./texts.ts";

/** Asks in whole lines and never redraws, so that a screen reader can follow. */
export class PlainPrompter extends TextPrompter {
  override readonly canAsk = true;

  constructor(
    language: Language,
    private readonly lines: LineReader,
  ) {
    super(language, (text, tone) => (tone === "failed" || tone === "progress" ? printError(text) : printLine(text)));
  }

  override async pick<Value>(question: Question<Value>, signal?: AbortSignal): Promise<Value | undefined> {
    this.#printChoices(question, (index) => index === question.selected);
    const choice = await this.#readUntilValid(texts.pickOne, (typed) => parseChoice(typed, question), signal);
    return choice?.value;
  }

  override async pickMany<Value>(question: MultipleChoice<Value>, signal?: AbortSignal): Promise<Value[] | undefined> {
    const { choices } = question;
    const ticked = new Set(question.ticked);
    this.#printChoices(question, (index) => ticked.has(choices[index]?.value as Value));
    const parse = (typed: string): typeof choices | undefined =>
      /^ok$/i.test(typed) ? choices.filter(({ value }) => ticked.has(value)) : parseChoices(typed, choices);
    const chosen = await this.#readUntilValid(texts.pickSeveral, parse, signal);
    return chosen?.map(({ value }) => value);
  }

  /** Existing text cannot be edited in place, so an empty answer cancels the edit. */
  override async ask(question: TextQuestion, signal?: AbortSignal): Promise<string | undefined> {
    const { title, initial, hidden, multiline } = question;
    printLine(title);
    if (initial) this.say(texts.currentText(initial));
    if (multiline) this.say(texts.severalLines);
    const typed: string[] = [];
    do {
      const line = await this.#read(signal, hidden);
      if (line === undefined) return undefined;
      typed.push(line);
    } while (multiline && typed.at(-1));
    const answer = typed.join("\n").trim();
    return initial && !answer ? undefined : answer;
  }

  override async card(card: Card, request: ApprovalRequest, signal: AbortSignal): Promise<CardReply> {
    const { language } = this;
    const more = card.choices.filter(({ key }) => !["y", "n", "t"].includes(key));
    const labels = more.map(({ key, label }) => (language === "zh" ? `${key}（${label}）` : `${key} (${label})`));
    printLine(`${card.question}\n${cardText(card)}\n${texts.plainChoices(labels)[language]}`);
    for (;;) {
      const typed = await this.#read(signal);
      signal.throwIfAborted();
      // Reject a slash command here. Otherwise it would be sent to the model as the reason for denying the call.
      if (typed && commandIn(typed)) this.say(texts.answerFirst);
      else return parseCardReply(typed ?? "n", card, request);
    }
  }

  override progress(card: Card): Progress {
    this.say(sessionTexts.rehearsing);
    return super.progress(card);
  }

  #printChoices({ title, text, choices }: MultipleChoice<unknown>, isSelected: (index: number) => boolean): void {
    const lines = choices.map(
      ({ label, note, key }, index) =>
        `${index + 1}. ${joined([oneLine(label), note !== key && note, isSelected(index) && texts.selected[this.language]])}`,
    );
    printLine([title, ...(text ? [text] : []), ...lines].join("\n"));
  }

  async #readUntilValid<Value>(
    hint: Phrase,
    parse: (typed: string) => Value | undefined,
    signal?: AbortSignal,
  ): Promise<Value | undefined> {
    for (;;) {
      this.say(hint);
      const typed = await this.#read(signal);
      if (!typed) return undefined;
      const value = commandIn(typed) ? undefined : parse(typed);
      if (value !== undefined) return value;
      this.say(texts.notAChoice(typed));
    }
  }

  /** Reads the answer. Returns undefined if the question was cancelled or the user has quit. */
  async #read(signal?: AbortSignal, hidden = false): Promise<string | undefined> {
    try {
      const line = (await (hidden ? this.lines.nextHidden(signal) : this.lines.next(signal)))?.trim();
      if (!/^[/／、]?(exit|quit)$/i.test(line ?? "")) return line;
      this.lines.close();
    } catch (error) {
      if (!signal?.aborted) throw error;
    }
    return undefined;
  }
}
