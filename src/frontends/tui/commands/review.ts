import { cutMiddle } from "../../../core/text.ts";
import { commands } from "../../../i18n/commands.ts";
import { phraseOf, UserError } from "../../../i18n/phrase.ts";
import { review as phrases } from "../../../i18n/review.ts";
import type { Scope } from "../../../views/review.ts";
import { explainOrigin } from "../../../views/why.ts";
import { type ReviewActions, ReviewPanel, type Spot } from "../state/review.ts";
import type { Ui } from "../state/ui.ts";
import { send } from "./turns.ts";

const LONGEST_QUOTED = 4000;

export async function showDiff(ui: Ui, typed: string): Promise<void> {
  const scope = typed.trim().toLowerCase() === "turn" ? "turn" : "all";
  const review = await ui.conversation.changes(scope);
  if (review.files.length + review.notes.length === 0) return ui.flash(commands.noChanges);
  const session = new ReviewSession(ui);
  await ui.open((done) => {
    session.panel = new ReviewPanel(review, scope, { ...session.actions, close: () => done(undefined) });
    return session.panel;
  });
  if (!session.hasComments || ui.conversationView.activity) return;
  ui.offer = { hint: phrases.offerComments, accept: () => send(ui, { text: phrases.heedComments[ui.language] }) };
}

/** What the review's keys do. */
class ReviewSession {
  panel!: ReviewPanel;
  hasComments = false;
  readonly #reverted: { putBack(): Promise<void>; path: string; hunk: number }[] = [];
  #busy = false;

  constructor(private readonly ui: Ui) {}

  readonly actions: Omit<ReviewActions, "close"> = {
    switchScope: () => this.#try(() => this.#reload(this.panel.scope === "all" ? "turn" : "all")),
    putBack: () => this.#try(() => this.#putBack()),
    onSpot: {
      x: (spot) => this.#try(() => this.#revert(spot)),
      c: (spot) => this.#try(() => this.#comment(spot)),
      e: (spot) => this.#try(() => this.#edit(spot)),
      w: (spot) => this.#try(() => this.#why(spot)),
    },
  };

  /** The chat is out of view, so a failure goes to the footer. A key that comes meanwhile would act on an old hunk. */
  #try(work: () => Promise<unknown>): void {
    if (this.#busy) return;
    this.#busy = true;
    work()
      .catch((error) => this.ui.flash(phraseOf(error)))
      .finally(() => {
        this.#busy = false;
        this.ui.pacer.now();
      });
  }

  async #reload(scope: Scope = this.panel.scope, at?: { path: string; hunk: number }): Promise<void> {
    this.panel.update(await this.ui.conversation.changes(scope), scope, at);
  }

  async #revert({ file, hunk }: Spot): Promise<void> {
    const at = { path: file.path, hunk: this.panel.hunkIndex };
    const putBack = await hunk.revert().finally(() => this.#reload());
    this.#reverted.push({ putBack, ...at });
    this.ui.flash(phrases.reverted);
  }

  async #putBack(): Promise<void> {
    const last = this.#reverted.at(-1);
    if (!last) throw new UserError(phrases.nothingToPutBack);
    await last.putBack();
    this.#reverted.pop();
    await this.#reload(undefined, last);
    this.ui.flash(phrases.putBack);
  }

  async #comment({ file: { path }, hunk, line }: Spot): Promise<void> {
    const { ui } = this;
    const comment = await ui.ask({ title: phrases.commentOn(`${path}:${line}`)[ui.language] });
    if (!comment) return;
    ui.conversation.comment({ path, line, comment, diff: cutMiddle(hunk.diff, LONGEST_QUOTED) });
    this.hasComments = true;
    ui.flash(phrases.commented);
  }

  async #edit({ file, line }: Spot): Promise<void> {
    if (file.change === "removed") throw new UserError(phrases.lineIsGone);
    const { terminal, workspace } = this.ui;
    const succeeded = await terminal.editFile(file.place, line, workspace.settings.env);
    await this.#reload();
    if (!succeeded) throw new UserError(phrases.editorFailed);
  }

  async #why({ file, line, wentOut }: Spot): Promise<void> {
    if (wentOut) throw new UserError(phrases.lineIsGone);
    const { ui } = this;
    const { originOf } = await import("../../../agent/why.ts");
    const origin = originOf(file.place, line, ui.workspace.settings);
    const text = ui.workspace.mask(explainOrigin(origin, ui.language));
    await ui.page(`${file.path}:${line}`, [{ title: "", text, isDiff: false }]);
  }
}
