import { basename } from "node:path";
import { Box, useApp, useInput, usePaste, useWindowSize } from "ink";
import { type ReactNode, useEffect, useSyncExternalStore } from "react";
import type { Channel } from "../../../core/log.ts";
import { joined } from "../../../i18n/format.ts";
import { screen } from "../../../i18n/screen.ts";
import { press } from "../controls.ts";
import { type Key, keysIn, pasted } from "../input/keys.ts";
import type { Ui } from "../state/ui.ts";
import { SPARE_ROWS } from "../terminal.ts";
import { Boundary } from "./boundary.tsx";
import { Dock } from "./dock.tsx";
import { Footer } from "./footer.tsx";
import { Panes } from "./panes.tsx";
import { StatusLine } from "./status-line.tsx";

/** The whole screen. It is never higher than the terminal, since a frame one row taller would wipe it. */
export function App({ ui, wheel }: { ui: Ui; wheel: Channel<Key> }): ReactNode {
  const frame = useSyncExternalStore(ui.pacer.subscribe, () => ui.pacer.frame);
  const { columns, rows: allRows } = useWindowSize();
  const rows = allRows - SPARE_ROWS;
  useKeys(ui, wheel);
  useTitle(ui);
  const { language } = ui;
  const room = Math.max(0, rows - 2);
  const place = ui.panels.at(-1)?.place ?? "input";
  return (
    <Box flexDirection="column" height={rows} overflowY="hidden">
      <StatusLine view={ui.conversationView} jobs={ui.workspace.runningJobs} columns={columns} language={language} />
      <Box flexDirection="column" flexGrow={1} flexBasis={0} overflowY="hidden">
        <Boundary frame={frame} columns={columns} language={language}>
          <Panes ui={ui} columns={columns} rows={room} />
        </Boundary>
      </Box>
      {place === "input" && <Dock ui={ui} columns={columns} rows={room} />}
      <Footer ui={ui} columns={columns} />
    </Box>
  );
}

function useKeys(ui: Ui, wheel: Channel<Key>): void {
  const { suspendTerminal } = useApp();
  useInput((input, key) => take(ui, keysIn(input, key)));
  usePaste((text) => take(ui, [pasted(text)]));
  useEffect(() => {
    ui.terminal.suspend = suspendTerminal;
    return wheel.listen((key) => take(ui, [key]));
  }, [ui, wheel, suspendTerminal]);
}

function take(ui: Ui, keys: Key[]): void {
  for (const key of keys) press(ui, key);
  ui.pacer.now();
}

function useTitle({ terminal, card, conversationView, workspace, language }: Ui): void {
  const busy = conversationView.activity ? "working" : "idle";
  const state = screen.states[card ? "waiting" : busy][language];
  const title = joined([state, basename(workspace.settings.workspace), conversationView.name || "Reins"]);
  useEffect(() => {
    terminal.title = title;
  }, [terminal, title]);
}
