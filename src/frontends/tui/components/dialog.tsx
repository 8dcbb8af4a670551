import { Box } from "ink";
import type { ReactNode } from "react";
import { glyphs } from "../text/glyphs.ts";
import { clean } from "../text/lines.ts";
import { bold, cyan, red, yellow } from "../text/style.ts";
import { Rule } from "./rule.tsx";

/** The space that a dialog's borders and padding use. */
export const DIALOG = { columns: 4, rows: 2, left: 2 };
const PAINTS = { cyan, red, yellow };

interface Props {
  title: string;
  footer?: string;
  columns: number;
  colour?: keyof typeof PAINTS;
  children: ReactNode;
}

export function Dialog({ title, footer, columns, colour = "cyan", children }: Props): ReactNode {
  const { border, corners } = glyphs();
  return (
    <Box flexDirection="column" flexShrink={0}>
      <Rule columns={columns} label={bold(clean(title))} paint={PAINTS[colour]} corners={corners.slice(0, 2)} />
      <Box
        flexDirection="column"
        paddingX={1}
        borderStyle={border}
        borderTop={false}
        borderBottom={false}
        borderColor={process.env.NO_COLOR ? undefined : colour}
      >
        {children}
      </Box>
      <Rule columns={columns} label={footer} paint={PAINTS[colour]} corners={corners.slice(2)} />
    </Box>
  );
}
