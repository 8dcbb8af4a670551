import type { ReactNode } from "react";
import type { Pager } from "../state/pager.ts";
import { clean } from "../text/lines.ts";
import { bold, dim } from "../text/style.ts";
import { Bar } from "./bar.tsx";
import { Lines } from "./lines.tsx";
import { Rule } from "./rule.tsx";

export function PagerPage({ pager, columns, rows }: { pager: Pager; columns: number; rows: number }): ReactNode {
  const lines = pager.lines(columns, rows - 2);
  const position = lines.length < rows - 2 ? "" : dim(`${Math.round(pager.progress * 100)}%`);
  return (
    <>
      <Rule columns={columns} />
      <Bar left={bold(clean(pager.title))} right={position} columns={columns} />
      <Lines lines={lines} columns={columns} />
    </>
  );
}
