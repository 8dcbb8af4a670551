import { render } from "ink";
import { onExit } from "signal-exit";
import type { ConversationChoice } from "../../agent/workspace.ts";
import { stopBeforeDying } from "../../host/signals.ts";
import { type Language, UserError } from "../../i18n/phrase.ts";
import { screen } from "../../i18n/screen.ts";
import { settings as phrases } from "../../i18n/settings.ts";
import { NoEndpoint } from "../../settings/connection.ts";
import type { Settings } from "../../settings/settings.ts";
import { showHidden } from "../../views/card.ts";
import { chooseModel, setUp } from "./commands/endpoint.ts";
import { offerServers } from "./commands/servers.ts";
import { submit } from "./commands/submit.ts";
import { commandsOf } from "./commands/table.ts";
import { offerWorkflow } from "./commands/workflow.ts";
import { App } from "./components/app.tsx";
import { Keyboard } from "./input/keyboard.ts";
import { type Exit, Ui } from "./state/ui.ts";
import { Terminal } from "./terminal.ts";
import { highlighter } from "./text/highlight.ts";
import { setAmbiguousWide } from "./text/width.ts";

const ERASE_ALL = "\x1b[H\x1b[J";

export interface UiResult {
  exit: Exit;
  answer?: string;
  /** The id of the conversation, if it was stored. */
  stored?: string;
}

/** Takes the whole screen until the user leaves. `prompt` is sent first. */
export async function runUi(
  settings: Settings,
  choice: ConversationChoice,
  prompt: string,
  language: Language,
  start = begin,
): Promise<UiResult> {
  const terminal = new Terminal(process.stdout, settings.config.screen?.notify);
  setAmbiguousWide(settings.config.screen?.ambiguous_width === "wide");
  const ui = new Ui(settings, choice, language, terminal, commandsOf);
  const { workspace } = ui;
  offerWorkflow(ui);
  for (const warning of settings.warnings) ui.say(warning, "warning");

  // Ink does this only after its first frame. A key in between would be echoed onto the screen.
  const keyboard = new Keyboard(process.stdin).setRawMode(true);
  const ink = render(<App ui={ui} wheel={keyboard.wheel} />, {
    stdin: keyboard,
    // Under CI=true, Ink would otherwise draw nothing.
    interactive: true,
    alternateScreen: true,
    incrementalRendering: true,
    exitOnCtrlC: false,
    // The pacer decides when to draw.
    maxFps: 1000,
    // Not asked for first, as the answer can come late. A terminal that lacks the protocol ignores this.
    kittyKeyboard: { mode: "enabled", flags: ["disambiguateEscapeCodes", "reportAlternateKeys"] },
  });
  // Ink has by now drawn the old frame at the new size, and terminals differ in what they make of that.
  const drawAfresh = (): void => {
    ink.clear();
    process.stdout.write(ERASE_ALL);
  };
  process.stdout.on("resize", drawAfresh);
  // Ink has an exit hook of its own, but from an older signal-exit, which the newer one displaces.
  const restore = (): void => {
    process.stdout.off("resize", drawAfresh);
    terminal.mouse = false;
    ink.unmount();
    terminal.title = undefined;
  };
  const unhook = [onExit(restore), stopBeforeDying(() => workspace.stop()), highlighter.loaded.listen(ui.pacer.soon)];
  terminal.mouse = true;
  ui.attempt(() => start(ui, prompt));
  try {
    const exit = await Promise.race([ui.left, ink.waitUntilExit().then((): Exit => "leave")]);
    const { saved, id } = ui.conversation;
    return { exit, answer: ui.conversationView.lastAnswer, stored: saved ? id : undefined };
  } finally {
    restore();
    for (const undo of unhook) undo();
    await workspace.close();
  }
}

/** Only connects an endpoint and saves it. Gives whether that happened. */
export async function runSetup(settings: Settings, language: Language): Promise<boolean> {
  let isSaved = false;
  await runUi(settings, {}, "", language, async (ui) => {
    const before = ui.conversation.model?.connection;
    await setUp(ui, false);
    isSaved = ui.conversation.model?.connection !== before;
    ui.leave("leave");
  });
  return isSaved;
}

/** What must be settled before the first message: trust, extensions, an endpoint, a model. */
async function begin(ui: Ui, prompt: string): Promise<void> {
  const { workspace, language } = ui;
  const { trust, trusted, connection } = workspace.settings;
  ui.draft.set(prompt);
  if (!trusted && !trust.declined) {
    const agreed = await ui.pick({
      title: phrases.trustQuestion[language],
      text: [phrases.wouldLoad[language], ...trust.items.map((item) => `  ${showHidden(item)}`)].join("\n"),
      choices: [
        { label: screen.distrust[language], value: false },
        { label: screen.trust[language], value: true },
      ],
    });
    if (agreed === false) trust.decline();
    if (agreed) {
      trust.grant();
      return ui.leave("restart");
    }
  }
  if (!trusted) ui.say(phrases.untrusted(trust.items.slice(0, 8).join(", ")), "warning");
  await workspace.load();
  if (connection instanceof UserError) {
    if (!(connection instanceof NoEndpoint)) ui.say(connection.phrase, "failed");
    await setUp(ui, true);
  } else if (!connection.endpoint.model) await chooseModel(ui, "");
  if (ui.conversation.model?.name) await offerServers(ui);
  if (prompt && ui.conversation.model?.name) await submit(ui);
}
