import { render } from "ink";
import { onExit } from "signal-exit";
import type { ConversationChoice } from "../../session/conversation-log.ts";
import type { Settings } from "../../settings/settings.ts";
import { cleanUpOnSignal } from "../../system/processes/signals.ts";
import type { Language } from "../../util/phrase.ts";
import { App } from "./components/app.tsx";
import { Keyboard } from "./input/keyboard.ts";
import { Terminal } from "./terminal.ts";
import { highlighter } from "./text/highlight.ts";
import { setAmbiguousWide } from "./text/width.ts";
import { type Exit, Ui } from "./ui.ts";

const ERASE_ALL = "\x1b[H\x1b[J";

export interface UiResult {
  exit: Exit;
  answer?: string;
  /** The open conversations that have been saved. The visible conversation comes last. */
  stored: { id: string; title: string; workspace: string }[];
}

/** Takes the whole screen until the user leaves. `start` runs once the screen is up. */
export async function runUi(
  settings: Settings,
  choice: ConversationChoice,
  language: Language,
  start: (ui: Ui) => Promise<void>,
): Promise<UiResult> {
  const terminal = new Terminal(process.stdout, settings.config.screen?.notify);
  setAmbiguousWide(settings.config.screen?.ambiguous_width === "wide");
  const ui = new Ui(settings, choice, language, terminal);
  const { workspace } = ui;

  // Enable raw mode now. Ink does it only after its first frame, and a key pressed before then would be echoed.
  const keyboard = new Keyboard(process.stdin).setRawMode(true);
  const ink = render(<App ui={ui} wheel={keyboard.wheel} />, {
    stdin: keyboard,
    // Under CI=true, Ink would otherwise draw nothing.
    interactive: true,
    alternateScreen: true,
    incrementalRendering: true,
    exitOnCtrlC: false,
    // Turn off Ink's frame limit in effect, because `Pacer` decides when to draw.
    maxFps: 1000,
    // Enable the kitty keyboard protocol without asking the terminal, whose answer can arrive late. A terminal without
    // the protocol ignores this.
    kittyKeyboard: { mode: "enabled", flags: ["disambiguateEscapeCodes", "reportAlternateKeys"] },
  });
  // Ink has already drawn the old frame at the new size, and terminals display that differently, so redraw fully.
  const drawAfresh = (): void => {
    ink.clear();
    process.stdout.write(ERASE_ALL);
  };
  process.stdout.on("resize", drawAfresh);
  // Restore the terminal on exit ourselves. Ink's own exit hook uses an older signal-exit, which our newer version
  // disables.
  const restore = (): void => {
    process.stdout.off("resize", drawAfresh);
    terminal.mouse = false;
    ink.unmount();
    terminal.title = undefined;
  };
  const unhook = [
    onExit(restore),
    cleanUpOnSignal(() => workspace.stop()),
    highlighter.loaded.listen(ui.display.pacer.soon),
  ];
  terminal.mouse = true;
  ui.current.attempt(() => start(ui));
  try {
    const exit = await Promise.race([ui.left, ink.waitUntilExit().then((): Exit => "leave")]);
    const { tab } = ui.current;
    const stored = [...ui.tabs.filter((other) => other !== tab), tab]
      .filter(({ conversation }) => conversation.saved)
      .map(({ conversation, view }) => ({ id: conversation.id, title: view.name, workspace: view.settings.workspace }));
    return { exit, answer: tab.view.lastAnswer, stored };
  } finally {
    restore();
    for (const tab of ui.tabs) tab.closeAside();
    for (const undo of unhook) undo();
    await workspace.close();
  }
}

/** Runs only the endpoint setup. Returns true if an endpoint was saved. */
export async function runSetup(settings: Settings, language: Language): Promise<boolean> {
  let isSaved = false;
  await runUi(settings, {}, language, async (ui) => {
    const before = ui.current.conversation.model?.connection;
    const { setUp } = await import("../../features/models/setup.ts");
    await setUp(ui.current);
    isSaved = ui.current.conversation.model?.connection !== before;
    ui.leave("leave");
  });
  return isSaved;
}
