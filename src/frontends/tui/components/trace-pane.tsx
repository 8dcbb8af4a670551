import { Box } from "ink";
import type { ReactNode } from "react";
import { texts as traceTexts } from "../../../features/trace/texts.ts";
import type { Language } from "../../../util/phrase.ts";
import { drawPlan } from "../draw/plan.ts";
import { drawRows } from "../draw/trace-rows.ts";
import type { ConversationView } from "../state/conversation-view.ts";
import { listNewestRows } from "../state/live-rows.ts";
import { glyphs } from "../text/glyphs.ts";
import { bold, dim } from "../text/style.ts";
import { Bar } from "./bar.tsx";
import { Lines } from "./lines.tsx";
import { Rule } from "./rule.tsx";
import { Viewport } from "./viewport.tsx";

const MAX = { planRows: 9, stripRows: 4 };

interface Props {
  view: ConversationView;
  columns: number;
  /** The maximum height available. */
  rows: number;
  language: Language;
}

/** The plan and the newest steps, beside the chat. */
export function TracePane({ view, columns, rows, language }: Props): ReactNode {
  const plan = drawPlan(
    view.conversation.history.plan,
    columns,
    Math.min(MAX.planRows, Math.floor(rows / 3)),
    language,
  );
  const newest = listNewestRows(view, rows);
  const { lines } = drawRows(newest, newest.length, rows, { columns, language, now: Date.now(), terse: true });
  return (
    <>
      <Lines lines={plan.length > 0 ? [...plan, ""] : []} columns={columns} />
      <Bar left={bold(traceTexts.title[language])} right={dim("Ctrl+T")} columns={columns} />
      <Viewport
        lines={lines.length > 0 ? lines : [dim(traceTexts.emptyTrace[language])]}
        columns={columns}
        keep="last"
      />
    </>
  );
}

/** The version of the trace pane for a narrow terminal: a few rows under the chat. */
export function TraceStrip({ view, columns, rows, language }: Props): ReactNode {
  const count = Math.min(MAX.stripRows, Math.floor((rows - 4) / 4));
  const newest = count > 0 ? listNewestRows(view, count) : [];
  if (newest.length === 0) return null;
  const plan = drawPlan(view.conversation.history.plan, columns, 1, language);
  const label = [`${bold(traceTexts.title[language])} ${dim("Ctrl+T")}`, ...plan].join(
    dim(` ${glyphs().rule.repeat(3)} `),
  );
  const { lines } = drawRows(newest, newest.length, count, { columns, language, now: Date.now(), terse: true });
  return (
    <Box flexDirection="column" flexShrink={0} height={count + 1}>
      <Rule columns={columns} label={label} />
      <Lines lines={lines} columns={columns} />
    </Box>
  );
}
