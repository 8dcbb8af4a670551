import { Box } from "ink";
import type { ReactNode } from "react";
import { joined, oneLine } from "../../../util/format.ts";
import type { Language, Phrase } from "../../../util/phrase.ts";
import { reviewTexts } from "../../../views/texts/review.ts";
import { drawFileList, drawHunks } from "../draw/review.ts";
import type { ReviewPanel } from "../state/review.ts";
import { WIDE_FROM } from "../state/split.ts";
import { clean, wrap } from "../text/lines.ts";
import { bold, dim, yellow } from "../text/style.ts";
import { texts } from "../texts.ts";
import { Lines } from "./lines.tsx";
import { Rule } from "./rule.tsx";

const LIST = { columns: 36, gap: 2, rows: 4 };

interface Props {
  panel: ReviewPanel;
  columns: number;
  rows: number;
  language: Language;
}

/** The diff review screen. The file list is beside the hunks, or above them on a narrow terminal. */
export function ReviewPage({ panel, columns, rows, language }: Props): ReactNode {
  const { review, scope, file, fileIndex } = panel;
  const wide = columns >= WIDE_FROM;
  const listColumns = wide ? LIST.columns : columns;
  const hunkColumns = wide ? columns - LIST.columns - LIST.gap : columns;
  const notesIn = (notes: Phrase[], room: number): string[] =>
    notes.flatMap((note) => wrap(yellow(clean(note[language])), room).slice(0, 2));
  const general = notesIn(review.notes, columns);
  const room = Math.max(1, rows - 1 - general.length);
  const list = drawFileList(panel, listColumns, wide ? room : Math.min(LIST.rows, Math.ceil(room / 5)));
  const own = notesIn(file?.compare().notes ?? [], hunkColumns);
  const height = Math.max(1, room - (wide ? 0 : list.length) - own.length - 1);
  const subject = review.branch === undefined ? texts.scopes[scope] : reviewTexts.comparedWith(review.branch);
  const title = joined([bold(clean(subject[language])), texts.files(review.files.length)[language]]);
  const name = file && `${bold(clean(oneLine(file.path)))} ${dim(`${fileIndex + 1}/${review.files.length}`)}`;
  return (
    <>
      <Rule columns={columns} label={title} />
      <Lines lines={file ? general : [...general, dim(texts.noChanges[language])]} columns={columns} />
      <Box flexDirection={wide ? "row" : "column"} flexShrink={0} columnGap={wide ? LIST.gap : 0}>
        <Box width={listColumns} flexShrink={0}>
          <Lines lines={list} columns={listColumns} />
        </Box>
        {name && (
          <Box flexDirection="column" width={hunkColumns} flexShrink={0}>
            <Rule columns={hunkColumns} label={name} />
            <Lines lines={[...own, ...drawHunks(panel, hunkColumns, height, language)]} columns={hunkColumns} />
          </Box>
        )}
      </Box>
    </>
  );
}
