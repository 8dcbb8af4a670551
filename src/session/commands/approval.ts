import type { Answer, ApprovalRequest } from "../../core/approval.ts";
import type { Rehearsal } from "../../core/events/changes.ts";
import { type Card, cardFor, rehearseFor } from "../../views/card.ts";
import { outputFindings, sectionsOf } from "../../views/rehearsal.ts";
import { rehearsalTexts } from "../../views/texts/rehearsal.ts";
import { texts } from "../texts.ts";
import type { CardReply, Prompter } from "./prompter.ts";

interface Shown {
  card: Card;
  rehearsal?: Rehearsal;
}

/**
 * The approval loop of every front end. Cancelling an edit, a reason or a rehearsal brings the card back.
 * `folders` are the workspace and the folders added to it.
 */
export async function askForApproval(
  prompter: Prompter,
  request: ApprovalRequest,
  folders: string[],
  signal: AbortSignal,
): Promise<Answer> {
  const { language } = prompter;
  const first = cardFor(request, folders, language);
  let shown: Shown = request.rehearseFirst ? await rehearse(prompter, first, request, signal) : { card: first };
  for (;;) {
    const { answer, prompt } = await prompter.card(shown.card, request, signal);
    if (answer) return answer;
    if (prompt === "rehearse") {
      shown = await rehearse(prompter, first, request, signal);
    } else if (prompt === "details" && shown.rehearsal) {
      await prompter.page(
        `${rehearsalTexts.done[language]}: ${first.subject}`,
        sectionsOf(shown.rehearsal, language),
        signal,
      );
    } else {
      const typed = await askForText(prompter, prompt, request, signal);
      if (typed) return typed;
    }
  }
}

async function askForText(
  prompter: Prompter,
  prompt: CardReply["prompt"],
  { effect }: ApprovalRequest,
  signal: AbortSignal,
): Promise<Answer | undefined> {
  const { language } = prompter;
  if (prompt === "edit" && effect.kind === "command") {
    const edited = await prompter.ask({ title: texts.editTitle[language], initial: effect.line }, signal);
    if (!edited) return undefined;
    return { allowed: true, command: edited === effect.line.trim() ? undefined : edited };
  }
  const reason = await prompter.ask({ title: texts.tellTitle[language] }, signal);
  return reason === undefined ? undefined : { allowed: false, comment: reason || undefined };
}

/** Rehearses a command in a throwaway copy. Stopping the rehearsal does not stop the turn. */
async function rehearse(prompter: Prompter, card: Card, request: ApprovalRequest, signal: AbortSignal): Promise<Shown> {
  const { language } = prompter;
  const stop = new AbortController();
  const cardWhileRunning = (output: string): Card => ({
    ...card,
    findings: [{ kind: "headline", text: texts.rehearsing[language] }, ...outputFindings(output)],
    notes: [],
    hints: [],
    choices: [{ key: "Esc", label: texts.stopRehearsal[language] }],
  });
  const progress = request.rehearse && prompter.progress(cardWhileRunning(""), () => stop.abort());
  const show = (output: string): void => progress?.update(cardWhileRunning(output));
  try {
    return await rehearseFor(card, request, { signal: AbortSignal.any([signal, stop.signal]), show }, language);
  } catch {
    signal.throwIfAborted();
    return { card: { ...card, findings: [{ kind: "note", text: texts.rehearsalStopped[language] }] } };
  } finally {
    progress?.end();
  }
}
