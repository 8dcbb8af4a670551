import { isInside, shortPath, withTilde } from "../core/paths.ts";
import { HIDDEN_CHARACTERS } from "../core/text.ts";
import type { ApprovalRequest, Judgement } from "../core/tool.ts";
import { consent, explainJudgement, showRules } from "../i18n/consent.ts";
import { joined } from "../i18n/format.ts";
import type { Language } from "../i18n/phrase.ts";
import { explainGaps } from "../i18n/undo.ts";

/** All that the user needs in order to answer an approval, ready to be shown. */
export interface Card {
  question: string;
  /** Exactly what will run or be opened. */
  subject: string;
  /** `text` is empty where the verdict is about the whole. */
  verdicts: { text: string; why: string; action: Judgement["action"]; risky: boolean }[];
  diff?: string;
  notes: string[];
  risky: boolean;
}

const RISKY = ["dangerous", "hiddenCharacters", "leavesSandbox", "secret", "protected"];

/** Nothing may hide: invisible characters become escapes, and padding is folded and counted. */
function reveal(text: string, language: Language): string {
  return showHidden(text)
    .replace(/[^\S\n]{17,}/g, (run) => ` ${consent.spaces(run.length)[language]} `)
    .replace(/\n(?:[^\S\n]*\n){2,}/g, (run) => `\n${consent.emptyLines(run.split("\n").length - 2)[language]}\n`);
}

export const showHidden = (text: string): string =>
  text.replace(
    HIDDEN_CHARACTERS,
    (char) => `⟨U+${(char.codePointAt(0) ?? 0).toString(16).toUpperCase().padStart(4, "0")}⟩`,
  );

export function cardFor(
  { effect, verdict, diff, tool, args, gaps }: ApprovalRequest,
  workspace: string,
  language: Language,
): Card {
  const judged = (judgement: Judgement, text = ""): Card["verdicts"][number] => ({
    text: reveal(text, language),
    why: showHidden(explainJudgement(judgement)[language]),
    action: judgement.action,
    risky: RISKY.includes(judgement.reason),
  });
  const parts = verdict.parts && verdict.parts.length > 1 ? verdict.parts : [];
  const whole = parts.some(({ reason }) => reason === verdict.reason) ? [] : [judged(verdict)];
  const saves = verdict.rules ? [showHidden(consent.wouldSave(showRules(verdict.rules))[language])] : [];
  const common = {
    verdicts: [...parts.map((part) => judged(part, part.text)), ...whole],
    risky: RISKY.includes(verdict.reason),
  };

  if (effect.kind === "read" || effect.kind === "write") {
    const { kind, path, named } = effect;
    const undo = isInside(path, workspace) ? consent.undoable : consent.notUndoable;
    const notes = [
      named !== path && consent.linksTo(reveal(named, language)),
      kind === "write" && diff === undefined && consent.noPreview,
      kind === "read" ? consent.goesToModel : undo,
    ];
    return {
      ...common,
      question: (kind === "read" ? consent.read : consent.apply)[language],
      subject: reveal(shortPath(path, workspace), language),
      diff,
      notes: notes.flatMap((note) => (note ? note[language] : [])),
    };
  }
  const place = joined([
    consent.folder(showHidden(withTilde(workspace)))[language],
    (verdict.sandboxed ? consent.sandboxed : consent.unconfined)[language],
  ]);
  return {
    ...common,
    verdicts: [
      ...common.verdicts,
      ...(gaps
        ? [{ text: "", why: showHidden(explainGaps(gaps)[language]), action: "ask", risky: true } as const]
        : []),
    ],
    question: (effect.kind === "command" ? consent.run : consent.use)[language],
    subject: reveal(effect.kind === "command" ? effect.line : `${tool} ${JSON.stringify(args, null, 2)}`, language),
    notes: [place, ...(gaps?.off ? [] : [consent.undoCovers[language]]), ...saves],
  };
}

/** The card as plain text. */
export const cardText = ({ subject, verdicts, diff, notes }: Card): string =>
  [
    subject,
    ...verdicts.map(({ text, why }) => `  ${joined([text, why])}`),
    ...(diff ? [showHidden(diff.replaceAll("\r\n", "\n"))] : []),
    ...notes.map((note) => `  ${note}`),
  ].join("\n");
