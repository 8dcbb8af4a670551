import { Box } from "ink";
import type { ReactNode } from "react";
import width from "../text/width.ts";
import { Lines } from "./lines.tsx";

/** One text at each end of a line. The left one is truncated if both do not fit. */
export function Bar({ left, right = "", columns }: { left: string; right?: string; columns: number }): ReactNode {
  const size = Math.min(width(right), columns);
  return (
    <Box flexShrink={0} justifyContent="space-between">
      <Lines lines={[left]} columns={right ? columns - size - 1 : columns} />
      <Box width={size}>
        <Lines lines={[right]} columns={size} />
      </Box>
    </Box>
  );
}
