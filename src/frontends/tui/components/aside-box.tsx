import type { ReactNode } from "react";
import { joined, oneLine } from "../../../util/format.ts";
import type { Language } from "../../../util/phrase.ts";
import type { Aside } from "../state/aside.ts";
import { tabTexts } from "../tab-texts.ts";
import { dim } from "../text/style.ts";
import { texts } from "../texts.ts";
import { DIALOG, Dialog } from "./dialog.tsx";
import { Lines } from "./lines.tsx";

interface Props {
  aside: Aside;
  columns: number;
  maxRows: number;
  language: Language;
}

export function AsideBox({ aside, columns, maxRows, language }: Props): ReactNode {
  const inner = columns - DIALOG.columns;
  const { lines, above, below } = aside.show(inner, Math.max(1, maxRows - DIALOG.rows));
  const footer = joined([texts.outOfView(above, below)[language], tabTexts.asideKeys[language]]);
  return (
    <Dialog title={`/btw ${oneLine(aside.question)}`} footer={dim(footer)} columns={columns}>
      <Lines lines={lines.length > 0 ? lines : [dim(tabTexts.asideWaits[language])]} columns={inner} />
    </Dialog>
  );
}
