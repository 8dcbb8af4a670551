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

/**
 * Styled lines that are already wrapped. They form one Ink node, because a node for each line would be several times
 * slower.
 */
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

/**
 * Positions the terminal's cursor, where an input method opens its window. Only one `Cursor` may be mounted at a time.
 */
export function Cursor(position: Position): ReactNode {
  useCursor().setCursorPosition(position);
  return null;
}
