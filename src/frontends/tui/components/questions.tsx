import type { ReactNode } from "react";
import { drawChoices } from "../draw/choices.ts";
import { drawEditor } from "../input/editor-view.ts";
import { MAX_SHOWN, type Picker } from "../state/picker.ts";
import type { Prompt } from "../state/prompt.ts";
import { clean, wrap } from "../text/lines.ts";
import { dim } from "../text/style.ts";
import { DIALOG, Dialog } from "./dialog.tsx";
import { Cursor, Lines } from "./lines.tsx";

interface QuestionArea {
  columns: number;
  maxRows: number;
  /** The screen row just below this component's last line. */
  bottom: number;
}

export function PickerDialog({
  picker,
  columns,
  maxRows,
  bottom,
}: QuestionArea & { picker: Picker<unknown> }): ReactNode {
  const { question, choices, selected } = picker;
  const inner = columns - DIALOG.columns;
  const room = maxRows - DIALOG.rows - (question.filtered ? 1 : 0);
  const text = question.text ? wrap(clean(question.text), inner) : [];
  const listRoom = Math.min(MAX_SHOWN, Math.max(room - text.length - 1, Math.ceil(room / 2)));
  const list = drawChoices(choices, selected, inner, listRoom);
  const { lines, below } = picker.textWindow.show(text, Math.max(0, room - list.length - 1));
  const filter = drawEditor(picker.filter, inner - 2, 1);
  const position = list.length < choices.length ? dim(`${selected + 1}/${choices.length}`) : "";
  return (
    <Dialog title={question.title} footer={position} columns={columns}>
      {lines.length > 0 && <Lines lines={[...lines, below > 0 ? dim(`↓ +${below}  PgDn`) : ""]} columns={inner} />}
      {question.filtered && <Lines lines={[`${dim("/")} ${filter.lines[0]}`]} columns={inner} />}
      {question.filtered && <Cursor x={DIALOG.left + 2 + filter.cursor.x} y={bottom - list.length - 2} />}
      <Lines lines={list} columns={inner} />
    </Dialog>
  );
}

export function PromptDialog({ prompt, columns, maxRows, bottom }: QuestionArea & { prompt: Prompt }): ReactNode {
  const { editor, request } = prompt;
  const inner = columns - DIALOG.columns;
  const { lines, cursor } = drawEditor(editor, inner, Math.max(1, maxRows - DIALOG.rows), request.hidden);
  return (
    <Dialog title={request.title} columns={columns}>
      <Lines lines={lines} columns={inner} />
      <Cursor x={DIALOG.left + cursor.x} y={bottom - 1 - lines.length + cursor.y} />
    </Dialog>
  );
}
