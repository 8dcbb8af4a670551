import { commentOn, listChanges } from "../../../features/changes/actions.ts";
import { explainOrigin } from "../../../features/changes/why-view.ts";
import { phraseOf, UserError } from "../../../util/phrase.ts";
import { cutMiddle } from "../../../util/text.ts";
import type { Review, Scope } from "../../../views/review.ts";
import type { ScreenContext } from "../context.ts";
import { type ReviewActions, ReviewPanel, type Spot } from "../state/review.ts";
import { texts } from "../texts.ts";
import { editFile } from "./external-editor.ts";

const MAX_QUOTED_LENGTH = 4000;

export async function showReview(context: ScreenContext, review: Review, scope: Scope): Promise<void> {
  const { tab, language } = context;
  const reviewer = new Reviewer(context);
  await tab.dialogs.open((done) => {
    reviewer.panel = new ReviewPanel(review, scope, { ...reviewer.actions, close: () => done(undefined) });
    return reviewer.panel;
  });
  if (!reviewer.hasComments || context.busy) return;
  tab.setOffer({ hint: texts.offerComments, accept: () => context.send({ text: texts.heedComments[language] }) });
}

/** The actions of the keys on the diff review screen. */
class Reviewer {
  panel!: ReviewPanel;
  hasComments = false;
  readonly #reverted: { putBack(): Promise<void>; path: string; hunk: number }[] = [];
  #busy = false;

  constructor(private readonly context: ScreenContext) {}

  readonly actions: Omit<ReviewActions, "close"> = {
    switchScope: () => this.#try(() => this.#switchScope()),
    putBack: () => this.#try(() => this.#putBack()),
    onSpot: {
      x: (spot) => this.#try(() => this.#revert(spot)),
      c: (spot) => this.#try(() => this.#comment(spot)),
      e: (spot) => this.#try(() => this.#edit(spot)),
      w: (spot) => this.#try(() => this.#why(spot)),
    },
  };

  /**
   * Runs a review action. Errors go to the footer, because the chat is hidden. Keys are ignored until it ends, so that
   * they cannot act on an outdated hunk.
   */
  #try(work: () => Promise<unknown>): void {
    if (this.#busy) return;
    this.#busy = true;
    work()
      .catch((error) => this.context.prompter.flash(phraseOf(error)))
      .finally(() => {
        this.#busy = false;
        this.context.display.pacer.now();
      });
  }

  /**
   * Switches the review between the last turn and the whole conversation. From a comparison with git, it switches to
   * the whole conversation.
   */
  async #switchScope(): Promise<void> {
    const { review, scope } = this.panel;
    const next = scope === "all" && review.branch === undefined ? "turn" : "all";
    this.panel.update(await listChanges(this.context.conversation, next), next);
  }

  async #reload(at?: { path: string; hunk: number }): Promise<void> {
    const { review, scope } = this.panel;
    const source = review.branch === undefined ? scope : { branch: review.branch };
    this.panel.update(await listChanges(this.context.conversation, source), scope, at);
  }

  async #revert({ file, hunk }: Spot): Promise<void> {
    const at = { path: file.path, hunk: this.panel.hunkIndex };
    const putBack = await hunk.revert().finally(() => this.#reload());
    this.#reverted.push({ putBack, ...at });
    this.context.prompter.flash(texts.reverted);
  }

  async #putBack(): Promise<void> {
    const last = this.#reverted.at(-1);
    if (!last) throw new UserError(texts.nothingToPutBack);
    await last.putBack();
    this.#reverted.pop();
    await this.#reload(last);
    this.context.prompter.flash(texts.putBack);
  }

  async #comment({ file: { path }, hunk, line }: Spot): Promise<void> {
    const { context } = this;
    const comment = await context.prompter.ask({ title: texts.commentOn(`${path}:${line}`)[context.language] });
    if (!comment) return;
    commentOn(context.conversation, { path, line, comment, diff: cutMiddle(hunk.diff, MAX_QUOTED_LENGTH) });
    this.hasComments = true;
    context.prompter.flash(texts.commented);
  }

  async #edit({ file, line }: Spot): Promise<void> {
    if (file.change === "removed") throw new UserError(texts.lineIsGone);
    const succeeded = await editFile(this.context, file.place, line);
    await this.#reload();
    if (!succeeded) throw new UserError(texts.editorFailed);
  }

  async #why({ file, line, wentOut }: Spot): Promise<void> {
    if (wentOut) throw new UserError(texts.lineIsGone);
    const { context } = this;
    const { originOf } = await import("../../../features/changes/why.ts");
    const origin = originOf(file.place, line, context.workspace.settings);
    const text = context.workspace.mask(explainOrigin(origin, context.language));
    await context.prompter.page(`${file.path}:${line}`, [{ title: "", text, isDiff: false }]);
  }
}
