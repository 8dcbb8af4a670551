import { basename } from "node:path";
import { Box, useApp, useInput, usePaste, useWindowSize } from "ink";
import { type ReactNode, useEffect, useSyncExternalStore } from "react";
import type { Channel } from "../../../core/log.ts";
import { joined } from "../../../util/format.ts";
import { formatVerdict } from "../../../views/receipt.ts";
import { press } from "../controls.ts";
import { type Key, keysIn, pasted } from "../input/keys.ts";
import { SPARE_ROWS } from "../terminal.ts";
import { texts } from "../texts.ts";
import type { Ui } from "../ui.ts";
import { Boundary } from "./boundary.tsx";
import { Dock } from "./dock.tsx";
import { Footer } from "./footer.tsx";
import { Panes } from "./panes.tsx";
import { StatusLine } from "./status-line.tsx";
import { TabStrip } from "./tab-strip.tsx";

/** The whole screen. It is never taller than the terminal, because Ink would then clear the screen on each frame. */
export function App({ ui, wheel }: { ui: Ui; wheel: Channel<Key> }): ReactNode {
  const { display, tabs } = ui;
  const { tab } = ui.current;
  const frame = useSyncExternalStore(display.pacer.subscribe, () => display.pacer.fullFrame);
  const { columns, rows: allRows } = useWindowSize();
  const rows = allRows - SPARE_ROWS;
  useKeys(ui, wheel);
  useTitle(ui);
  const { language } = display;
  const hasStrip = tabs.length > 1;
  const room = Math.max(0, rows - (hasStrip ? 3 : 2));
  const place = tab.dialogs.panels.at(-1)?.place ?? "input";
  return (
    <Box flexDirection="column" height={rows} overflowY="hidden">
      <StatusLine view={tab.view} jobs={tab.conversation.jobs.runningCount} columns={columns} language={language} />
      <Box flexDirection="column" flexGrow={1} flexBasis={0} overflowY="hidden">
        <Boundary frame={frame} columns={columns} language={language}>
          <Panes tab={tab} display={display} columns={columns} rows={room} />
        </Boundary>
      </Box>
      {place === "input" && <Dock tab={tab} display={display} columns={columns} rows={room} />}
      <Footer
        canBackground={tab.conversation.jobs.moveToBackground !== undefined}
        tab={tab}
        display={display}
        columns={columns}
      />
      {hasStrip && <TabStrip tabs={tabs} columns={columns} language={language} />}
    </Box>
  );
}

function useKeys(ui: Ui, wheel: Channel<Key>): void {
  const { suspendTerminal } = useApp();
  useInput((input, key) => take(ui, keysIn(input, key)));
  usePaste((text) => take(ui, [pasted(text)]));
  useEffect(() => {
    ui.display.terminal.suspend = suspendTerminal;
    return wheel.listen((key) => take(ui, [key]));
  }, [ui, wheel, suspendTerminal]);
}

function take(ui: Ui, keys: Key[]): void {
  for (const key of keys) press(ui.current, key);
  ui.display.pacer.now();
}

/**
 * Sets the terminal's title. It shows the state of the most urgent conversation, because users read the title from
 * other windows.
 */
function useTitle({ display: { terminal, language }, current: { tab, workspace }, tabs }: Ui): void {
  const busy = tabs.some(({ view }) => view.activity) ? "working" : "idle";
  const state = texts.states[tabs.some((each) => each.state === "waiting") ? "waiting" : busy][language];
  const verdict = busy === "idle" && tab.view.trace.receipt && formatVerdict(tab.view.trace.receipt, language);
  const title = joined([verdict || state, basename(workspace.settings.workspace), tab.view.name || "Reins"]);
  useEffect(() => {
    terminal.title = title;
  }, [terminal, title]);
}
