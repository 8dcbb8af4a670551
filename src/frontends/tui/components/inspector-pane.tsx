import type { ReactNode } from "react";
import { texts as traceTexts } from "../../../features/trace/texts.ts";
import { joined } from "../../../util/format.ts";
import type { Language } from "../../../util/phrase.ts";
import { drawEditor } from "../input/editor-view.ts";
import type { Inspector } from "../state/inspector.ts";
import { bold, cyan, dim, red } from "../text/style.ts";
import width from "../text/width.ts";
import { texts } from "../texts.ts";
import { Bar } from "./bar.tsx";
import { Cursor, Lines } from "./lines.tsx";

interface Props {
  inspector: Inspector;
  columns: number;
  rows: number;
  /** The screen column at which the pane starts. */
  left: number;
  language: Language;
}

/** The trace pane while it has keyboard focus. */
export function InspectorPane({ inspector, columns, rows, left, language }: Props): ReactNode {
  const { filter, typing, failuresOnly } = inspector;
  const { lines, selected, count } = inspector.show(columns, rows - 1);
  const title = cyan(bold(traceTexts.title[language]));
  const typed = drawEditor(filter, Math.max(8, columns - 32), 1);
  const heading = typing || filter.text ? `${title} ${dim("/")}${typed.lines[0]}` : title;
  const position = joined([failuresOnly && red(texts.failuresOnly[language]), dim(`${selected}/${count}`)]);
  return (
    <>
      <Bar left={heading} right={position} columns={columns} />
      <Lines lines={count > 0 ? lines : [dim(texts.noRows[language])]} columns={columns} />
      {typing && <Cursor x={left + width(title) + 2 + typed.cursor.x} y={1} />}
    </>
  );
}
