import type { Rehearsal } from "../../../core/events.ts";
import { type Answer, type ApprovalRequest, untilAborted } from "../../../core/tool.ts";
import { consent } from "../../../i18n/consent.ts";
import type { Language } from "../../../i18n/phrase.ts";
import { rehearsal as phrases } from "../../../i18n/rehearsal.ts";
import { type Card, type Choice, cardFor, rehearseFor } from "../../../views/card.ts";
import { outputFindings, sectionsOf } from "../../../views/rehearsal.ts";
import type { Section } from "../../../views/section.ts";
import type { Terminal } from "../terminal.ts";
import { Approval } from "./approval.ts";
import type { Pacer } from "./pacer.ts";
import type { Request } from "./prompt.ts";

interface Screen {
  language: Language;
  terminal: Terminal;
  pacer: Pacer;
  card?: Approval;
  ask(request: Request, signal: AbortSignal): Promise<string | undefined>;
  page(title: string, sections: Section[], signal: AbortSignal): Promise<unknown>;
}

/** From this height, a card has room to repeat what earlier ones have said. */
const ROWS_FOR_HINTS = 32;

/** Takes a question from its first card to an answer. */
export class Consent {
  readonly #hintsSeen = new Set<string>();

  constructor(private readonly screen: Screen) {}

  /** Backing out of an edit, a reason or a rehearsal brings the card back. */
  async ask(request: ApprovalRequest, folders: string[], signal: AbortSignal): Promise<Answer> {
    const { screen } = this;
    const { language } = screen;
    const first = this.#withoutOldHints(cardFor(request, folders, language));
    let shown: Shown = request.rehearseFirst ? await this.#rehearse(first, request, signal) : { card: first };
    screen.terminal.notify(first.question);
    for (;;) {
      const { answer, prompt } = await this.#show(shown.card, signal);
      if (answer) return answer;
      if (prompt === "rehearse") shown = await this.#rehearse(first, request, signal);
      else if (prompt === "details" && shown.rehearsal)
        await screen.page(`${phrases.done[language]}: ${first.subject}`, sectionsOf(shown.rehearsal, language), signal);
      else {
        const typed = await this.#askForText(prompt, request, signal);
        if (typed) return typed;
      }
    }
  }

  #show(card: Card, signal: AbortSignal): Promise<Choice> {
    const { screen } = this;
    const answered = new Promise<Choice>((resolve) => {
      screen.card = new Approval(card, (choice) => {
        screen.card = undefined;
        resolve(choice);
      });
    });
    screen.pacer.now();
    return untilAborted(answered, signal).finally(() => {
      screen.card = undefined;
    });
  }

  async #askForText(
    prompt: Choice["prompt"],
    { effect }: ApprovalRequest,
    signal: AbortSignal,
  ): Promise<Answer | undefined> {
    const { language } = this.screen;
    const line = effect.kind === "command" ? effect.line : "";
    const request =
      prompt === "edit"
        ? { title: consent.editTitle[language], initial: line }
        : { title: consent.tellTitle[language] };
    const text = await this.screen.ask(request, signal);
    if (prompt === "tell" && text !== undefined) return { allowed: false, comment: text || undefined };
    return text ? { allowed: true, command: text === line.trim() ? undefined : text } : undefined;
  }

  /** Esc ends the rehearsal, and not the turn. */
  async #rehearse(card: Card, request: ApprovalRequest, signal: AbortSignal): Promise<Shown> {
    const { screen } = this;
    const { language } = screen;
    const stop = new AbortController();
    const running = (tail: string): Card => ({
      ...card,
      findings: [{ kind: "headline", text: phrases.running[language] }, ...outputFindings(tail)],
      notes: [],
      hints: [],
      choices: [{ key: "Esc", label: phrases.stop[language] }],
    });
    const approval = new Approval(running(""), () => stop.abort());
    const show = (tail: string): void => {
      approval.card = running(tail);
      screen.pacer.soon();
    };
    screen.card = approval;
    screen.pacer.now();
    try {
      return await rehearseFor(card, request, { signal: AbortSignal.any([signal, stop.signal]), show }, language);
    } catch {
      signal.throwIfAborted();
      return { card: { ...card, findings: [{ kind: "note", text: phrases.stopped[language] }] } };
    } finally {
      if (screen.card === approval) screen.card = undefined;
      screen.pacer.soon();
    }
  }

  #withoutOldHints(card: Card): Card {
    const hints = card.hints.filter(
      (hint) => this.screen.terminal.rows >= ROWS_FOR_HINTS || !this.#hintsSeen.has(hint),
    );
    for (const hint of hints) this.#hintsSeen.add(hint);
    return { ...card, hints };
  }
}

interface Shown {
  card: Card;
  rehearsal?: Rehearsal;
}
