import type { ReactNode } from "react";
import type { Language } from "../../../util/phrase.ts";
import { consentTexts } from "../../../views/texts/consent.ts";
import type { Approval } from "../state/approval.ts";
import { pack, wrap } from "../text/lines.ts";
import { bold, dim, inverse, plain, yellow } from "../text/style.ts";
import { texts } from "../texts.ts";
import { DIALOG, Dialog } from "./dialog.tsx";
import { Lines } from "./lines.tsx";

/** With fewer rows than this, the blank line above the card's answers is left out. */
const ROWS_FOR_GAP = 24;

interface Props {
  approval: Approval;
  columns: number;
  maxRows: number;
  /** Whether the approval card has keyboard focus. False while the input box has it. */
  hasKeys: boolean;
  language: Language;
}

export function ApprovalCard({ approval, columns, maxRows, hasKeys, language }: Props): ReactNode {
  const { question, choices, risky } = approval.card;
  const inner = columns - DIALOG.columns;
  const labels = choices.map(({ key, label }, i) =>
    (i === approval.selected ? inverse : plain)(` ${bold(key)} ${label} `),
  );
  const answers = hasKeys ? pack(labels, " ", inner) : wrap(yellow(texts.tabToAnswer[language]), inner);
  const room = Math.max(1, maxRows - DIALOG.rows - answers.length);
  const { lines, above, below } = approval.show(inner, room);
  const hint = approval.canExplain && hasKeys ? dim(consentTexts.explain[language]) : "";
  const footer = above + below > 0 ? yellow(bold(texts.outOfView(above, below)[language])) : hint;
  const hasGap = lines.length < room && maxRows >= ROWS_FOR_GAP;
  return (
    <Dialog title={question} footer={footer} columns={columns} colour={risky ? "red" : "yellow"}>
      <Lines lines={hasGap ? [...lines, ""] : lines} columns={inner} />
      <Lines lines={answers} columns={inner} />
    </Dialog>
  );
}
