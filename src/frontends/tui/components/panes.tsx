import { Box } from "ink";
import type { ReactNode } from "react";
import type { Display } from "../state/display.ts";
import { Inspector } from "../state/inspector.ts";
import { Pager } from "../state/pager.ts";
import { ReviewPanel } from "../state/review.ts";
import { traceColumns, WIDE_FROM } from "../state/split.ts";
import type { Tab } from "../state/tab.ts";
import { glyphs } from "../text/glyphs.ts";
import { ChatPane } from "./chat-pane.tsx";
import { InspectorPane } from "./inspector-pane.tsx";
import { PagerPage } from "./pager-page.tsx";
import { ReviewPage } from "./review-page.tsx";
import { TracePane, TraceStrip } from "./trace-pane.tsx";

/** The width of the divider between the panes, plus the space after it. */
const DIVIDER_COLUMNS = 2;
const PROMPT_ROWS = 3;

interface Props {
  tab: Tab;
  display: Display;
  columns: number;
  rows: number;
}

/** The chat and the trace, or the panel that replaces them. `rows` is their maximum height. */
export function Panes({ tab, display, columns, rows }: Props): ReactNode {
  const { view, conversation, chatWindow, dialogs } = tab;
  const { layout, language } = display;
  const panel = dialogs.panels.at(-1);
  const inspector = panel instanceof Inspector ? panel : undefined;
  const wide = columns >= WIDE_FROM;
  if (panel instanceof Pager) return <PagerPage pager={panel} columns={columns} rows={rows} />;
  // The review stays in view while the user writes a comment in a panel above it.
  const review = dialogs.panels.findLast((each) => each instanceof ReviewPanel);
  if (review)
    return (
      <ReviewPage
        panel={review}
        columns={columns}
        rows={rows - (review === panel ? 0 : PROMPT_ROWS)}
        language={language}
      />
    );
  if (inspector && !wide)
    return <InspectorPane inspector={inspector} columns={columns} rows={rows} left={0} language={language} />;

  const showsTrace = inspector !== undefined || !(layout.traceHidden || layout.copying);
  const aside = wide && showsTrace ? traceColumns(layout, columns, inspector !== undefined) : 0;
  const look = {
    columns: aside > 0 ? columns - aside - 1 : columns,
    language,
    unfolded: layout.unfolded,
    keyOrigin: conversation.model?.connection.origins.apiKey,
  };
  const trace = { columns: aside > 0 ? aside - DIVIDER_COLUMNS : columns, rows, language };
  // On a small screen, the trace strip is hidden to make room for a question.
  const showsStrip = showsTrace && !wide && !panel && !dialogs.card;
  return (
    <Box flexGrow={1} flexBasis={0}>
      <Box flexDirection="column" width={columns - aside}>
        <ChatPane view={view} window={chatWindow} pacer={display.pacer} look={look} rows={rows} />
        {showsStrip && <TraceStrip view={view} {...trace} />}
      </Box>
      {aside > 0 && (
        <Box
          flexDirection="column"
          width={aside}
          paddingLeft={1}
          borderStyle={glyphs().border}
          borderDimColor
          borderTop={false}
          borderRight={false}
          borderBottom={false}
        >
          {inspector ? (
            <InspectorPane inspector={inspector} left={columns - trace.columns} {...trace} />
          ) : (
            <TracePane view={view} {...trace} />
          )}
        </Box>
      )}
    </Box>
  );
}
