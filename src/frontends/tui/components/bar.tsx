import { memo, type ReactNode } from "react";
import { spread } from "../text/lines.ts";
import { Lines } from "./lines.tsx";

interface Props {
  left: string;
  right?: string;
  columns: number;
}

/** One text at each end of a line. The left one is truncated if both do not fit. */
export const Bar = memo(function Bar({ left, right = "", columns }: Props): ReactNode {
  return <Lines lines={[spread(left, right, columns)]} columns={columns} />;
});
