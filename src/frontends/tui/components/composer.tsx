import type { ReactNode } from "react";
import type { Language } from "../../../util/phrase.ts";
import type { Editor } from "../input/editor.ts";
import { drawEditor } from "../input/editor-view.ts";
import { bold, cyan, dim, yellow } from "../text/style.ts";
import { texts } from "../texts.ts";
import { Cursor, Lines } from "./lines.tsx";

const PROMPT_COLUMNS = 2;

interface Props {
  editor: Editor;
  columns: number;
  maxRows: number;
  /** The screen row just below this component's last line. */
  bottom: number;
  focused: boolean;
  /** True in Vim's normal mode, in which letters are commands. */
  isNormalMode?: boolean;
  language: Language;
}

export function Composer({ editor, columns, maxRows, bottom, focused, isNormalMode, language }: Props): ReactNode {
  const { lines, cursor } = drawEditor(editor, columns - PROMPT_COLUMNS, maxRows);
  const prompt = (editor.text.startsWith("!") ? yellow : cyan)(bold(isNormalMode ? "N " : "› "));
  const shown = editor.text ? lines : [dim(texts.placeholder[language])];
  return (
    <>
      <Lines lines={shown.map((line, i) => (i === 0 ? prompt : "  ") + line)} columns={columns} />
      {focused && <Cursor x={cursor.x + PROMPT_COLUMNS} y={bottom - shown.length + cursor.y} />}
    </>
  );
}
