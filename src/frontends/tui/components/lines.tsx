import { Box, Transform, useCursor } from "ink";
import type { ReactNode } from "react";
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

/** Styled lines that are already wrapped. They are one node, since a node for each line would cost Ink several times as much. */
export function Lines({ lines, columns, grow = false }: Props): ReactNode {
  if (lines.length === 0) return null;
  const lineAt = (_: string, row: number): string => {
    const line = lines[row] ?? "";
    return cut(CONTROLS.test(line) ? clean(line).replaceAll("\n", " ") : line, columns);
  };
  return (
    <Box flexShrink={0} flexGrow={grow ? 1 : 0}>
      <Transform transform={lineAt}>{` ${"\n".repeat(lines.length - 1)}`}</Transform>
    </Box>
  );
}

/** Puts the terminal's cursor on the screen, which is where an input method opens. Only one may be mounted. */
export function Cursor(position: Position): ReactNode {
  useCursor().setCursorPosition(position);
  return null;
}
