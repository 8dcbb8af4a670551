import { Box, Transform, useCursor } from "ink";
import { memo, type ReactNode } from "react";
import { clean, cut } from "../text/lines.ts";

/** Matches control characters and escape codes, except those for colour and font weight. */
const CONTROLS = /[\0-\x1a\x1c-\x1f\x7f-\x9f]|\x1b(?!\[\d+m)/;

export interface Position {
  x: number;
  y: number;
}

interface Props {
  lines: string[];
  columns: number;
  grow?: boolean;
}

/**
 * Styled lines that are already wrapped. They form one Ink node, because a node for each line would be several times
 * slower. React skips them in a frame in which they are unchanged.
 */
export const Lines = memo(function Lines({ lines, columns, grow = false }: Props): ReactNode {
  if (lines.length === 0) return null;
  const shown = lines.map((line) => cut(CONTROLS.test(line) ? clean(line).replaceAll("\n", " ") : line, columns));
  return (
    <Box flexShrink={0} flexGrow={grow ? 1 : 0}>
      <Transform transform={(_, row) => shown[row] ?? ""}>{` ${"\n".repeat(lines.length - 1)}`}</Transform>
    </Box>
  );
}, looksTheSame);

function looksTheSame(before: Props, after: Props): boolean {
  const isSameShape =
    before.columns === after.columns && before.grow === after.grow && before.lines.length === after.lines.length;
  return isSameShape && before.lines.every((line, i) => line === after.lines[i]);
}

/**
 * Positions the terminal's cursor, where an input method opens its window. Only one `Cursor` may be mounted at a time.
 */
export function Cursor(position: Position): ReactNode {
  useCursor().setCursorPosition(position);
  return null;
}
