import { memo, type ReactNode } from "react";
import { glyphs } from "../text/glyphs.ts";
import { cut } from "../text/lines.ts";
import { dim, type Paint } from "../text/style.ts";
import width from "../text/width.ts";
import { Lines } from "./lines.tsx";

interface Props {
  columns: number;
  label?: string;
  paint?: Paint;
  /** The characters at the two ends of the line. */
  corners?: string;
}

/** A horizontal line with a label in it. */
export const Rule = memo(function Rule({ columns, label = "", paint = dim, corners = "" }: Props): ReactNode {
  const { rule } = glyphs();
  const [left = "", right = ""] = corners;
  const shown = label && ` ${cut(label, columns - 6)} `;
  const rest = rule.repeat(Math.max(0, columns - corners.length - 1 - width(shown)));
  return <Lines lines={[paint(left + rule) + shown + paint(rest + right)]} columns={columns} />;
});
