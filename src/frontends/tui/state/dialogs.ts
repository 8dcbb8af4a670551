import type { ApprovalRequest } from "../../../core/approval.ts";
import { untilAborted } from "../../../core/tool.ts";
import type { CardReply, Progress, TextQuestion } from "../../../session/commands/prompter.ts";
import type { Card } from "../../../views/card.ts";
import type { Key } from "../input/keys.ts";
import { texts } from "../texts.ts";
import { Approval, KEY_DELAY_MS } from "./approval.ts";
import type { Display } from "./display.ts";
import type { Done, Panel } from "./panel.ts";

/** On a screen with at least this many rows, an approval card shows each hint the first time that it applies. */
const ROWS_FOR_HINTS = 32;

/** The questions that one conversation has open: a stack of panels, and an approval card. */
export class Dialogs {
  readonly #panels: Panel[] = [];
  #card?: Approval;
  /** A card that shows a rehearsal, and needs no answer. */
  #progress?: Approval;
  #request?: ApprovalRequest;
  /** Each hint, with the request whose card showed it first. */
  readonly #hintsSeen = new Map<string, ApprovalRequest>();

  /**
   * Set when a tab with an open question becomes visible. It holds the time of that switch, or of the last key that
   * came too soon after it.
   */
  #stillSince?: number;
  #isInView = false;

  constructor(private readonly display: Display) {}

  get needsApproval(): boolean {
    return this.#card !== undefined && this.#card !== this.#progress;
  }

  get hasQuestion(): boolean {
    return this.#panels.some(({ place }) => place === "input");
  }

  /**
   * Records whether this tab is visible. Keys that were typed for the previous tab must not answer a question in this
   * one.
   */
  setInView(isInView: boolean): void {
    this.#isInView = isInView;
    this.#stillSince = isInView && this.#panels.length > 0 ? performance.now() : undefined;
    this.#card?.hide();
    if (this.#card) this.#card.focused = false;
  }

  /** Gives a key to the top panel. */
  press(key: Key): void {
    const isTooSoon = this.#stillSince !== undefined && performance.now() - this.#stillSince < KEY_DELAY_MS;
    this.#stillSince = isTooSoon ? performance.now() : undefined;
    if (!isTooSoon) this.#panels.at(-1)?.press(key.name === "ctrl+c" ? { name: "escape", text: "" } : key);
  }

  /** The last panel has keyboard focus. */
  get panels(): readonly Panel[] {
    return this.#panels;
  }

  get card(): Approval | undefined {
    return this.#card;
  }

  /** Opens a panel and returns its answer, or undefined if the user cancels. */
  open<Value>(create: (done: Done<Value>) => Panel, signal?: AbortSignal): Promise<Value | undefined> {
    const { display } = this;
    return new Promise((resolve) => {
      const abort = (): void => done(undefined);
      const done: Done<Value> = (value) => {
        signal?.removeEventListener("abort", abort);
        this.#panels.splice(this.#panels.indexOf(panel), 1);
        display.pacer.soon();
        resolve(value);
      };
      const panel = create(done);
      signal?.addEventListener("abort", abort);
      this.#panels.push(panel);
      this.#card?.hide();
      // Clear the footer's notice, so that the footer can show the panel's keys.
      if (this.#isInView) display.clearFlash();
      else display.terminal.notify(texts.states.waiting[display.language]);
      display.pacer.now();
    });
  }

  /** Shows a question from the model. It alerts the user, and keys that were meant for the draft do not answer it. */
  ask<Value>(
    { title, isFromModel }: TextQuestion,
    create: (done: Done<Value>) => Panel,
    signal?: AbortSignal,
  ): Promise<Value | undefined> {
    if (isFromModel && this.#isInView) {
      this.#stillSince = performance.now();
      this.display.terminal.notify(title);
    }
    return this.open(create, signal);
  }

  showCard(card: Card, request: ApprovalRequest, signal: AbortSignal): Promise<CardReply> {
    const { terminal, pacer } = this.display;
    if (request !== this.#request) terminal.notify(card.question);
    this.#request = request;
    const answered = new Promise<CardReply>((resolve) => {
      this.#card = new Approval(
        this.#shorten(card, request),
        (choice) => {
          this.#card = undefined;
          resolve(choice);
        },
        card,
      );
    });
    pacer.now();
    return untilAborted(answered, signal).finally(() => {
      this.#card = undefined;
    });
  }

  showProgress(card: Card, stop: () => void): Progress {
    const { pacer } = this.display;
    const approval = new Approval(card, stop);
    this.#card = approval;
    this.#progress = approval;
    pacer.now();
    return {
      update: (next) => {
        approval.card = next;
        pacer.soon();
      },
      end: () => {
        if (this.#card === approval) this.#card = undefined;
        pacer.soon();
      },
    };
  }

  /**
   * Shortens an approval card. A tall screen shows each hint once, and a small screen shows only what is specific to
   * this call.
   */
  #shorten(card: Card, request: ApprovalRequest): Card {
    if (this.display.terminal.rows < ROWS_FOR_HINTS)
      return { ...card, hints: [], verdicts: card.verdicts.filter(({ isRoutine }) => !isRoutine) };
    for (const hint of card.hints) if (!this.#hintsSeen.has(hint)) this.#hintsSeen.set(hint, request);
    return { ...card, hints: card.hints.filter((hint) => this.#hintsSeen.get(hint) === request) };
  }
}
