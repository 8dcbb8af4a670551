import type { PermissionOption, RequestPermissionRequest } from "@agentclientprotocol/sdk";
import type { ApprovalRequest } from "../../core/approval.ts";
import type { Language } from "../../util/phrase.ts";
import { type Card, cardText } from "../../views/card.ts";
import type { Choice } from "../../views/card-choices.ts";
import { showRules } from "../../views/texts/consent.ts";
import { diffContent, textContent } from "./updates.ts";

interface Question extends Pick<RequestPermissionRequest, "toolCall" | "options"> {
  /** Returns the choice for an option id, or undefined if that option was not offered. */
  choiceOf(optionId: string): Choice | undefined;
}

/**
 * The ACP option for each key on an approval card. Some editors pick the first option of a kind, so the simplest comes
 * first.
 */
const OPTIONS: Record<string, Omit<PermissionOption, "name">> = {
  y: { optionId: "allow_once", kind: "allow_once" },
  l: { optionId: "allow_all", kind: "allow_once" },
  a: { optionId: "allow_always", kind: "allow_always" },
  s: { optionId: "sandbox", kind: "allow_always" },
  n: { optionId: "reject_once", kind: "reject_once" },
  r: { optionId: "rehearse", kind: "reject_once" },
};

/** Converts an approval card to an ACP permission request. Choices that need typed input are left out. */
export function questionFor(
  request: ApprovalRequest,
  card: Card,
  toolCallId: string,
  folders: string[],
  language: Language,
): Question {
  const [workspace = ""] = folders;
  return {
    toolCall: {
      toolCallId,
      title: card.subject,
      rawInput: request.args,
      content: [
        textContent(cardText({ ...card, diff: undefined })),
        ...(card.diff ? diffContent(card.diff, workspace) : []),
      ],
    },
    options: Object.entries(OPTIONS).flatMap(([key, option]) => {
      const label = card.choices.find((choice) => choice.key === key)?.label;
      const saves = key === "a" ? showRules(request.verdict.rules ?? request.sandbox?.hosts)[language] : "";
      return label ? { ...option, name: `${label} ${saves}`.trim() } : [];
    }),
    choiceOf: (chosen) => card.choices.find(({ key }) => OPTIONS[key]?.optionId === chosen),
  };
}
