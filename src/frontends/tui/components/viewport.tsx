import { Box, type DOMElement, measureElement } from "ink";
import { type ReactNode, useLayoutEffect, useRef } from "react";
import { Lines } from "./lines.tsx";

interface Props {
  /** At most one screen of lines, taken from a list of any length. */
  lines: string[];
  columns: number;
  /** The end that stays in view if there are more lines than room. */
  keep: "first" | "last";
  onHeight?(height: number): void;
}

/** Shows lines in whatever height the other components leave free. */
export function Viewport({ lines, columns, keep, onHeight }: Props): ReactNode {
  const box = useRef<DOMElement>(null);
  useLayoutEffect(() => {
    if (box.current) onHeight?.(measureElement(box.current).height);
  });
  return (
    <Box
      ref={box}
      flexDirection="column"
      flexGrow={1}
      flexBasis={0}
      overflowY="hidden"
      justifyContent={keep === "last" ? "flex-end" : "flex-start"}
    >
      <Lines lines={lines} columns={columns} grow />
    </Box>
  );
}
