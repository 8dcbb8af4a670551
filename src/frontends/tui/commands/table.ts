import { INIT_REQUEST } from "../../../agent/prompt.ts";
import type { CallableSkill } from "../../../agent/workspace.ts";
import { isReservedCommand } from "../../../core/commands.ts";
import type { Attachment } from "../../../core/events.ts";
import { commands as phrases } from "../../../i18n/commands.ts";
import { joined } from "../../../i18n/format.ts";
import { KEYS } from "../../../i18n/keys.ts";
import type { Ui } from "../state/ui.ts";
import { fit } from "../text/lines.ts";
import { compact, exportConversation, rename, resume, startAfresh } from "./conversation.ts";
import { chooseEffort, chooseMode, chooseModel, setUp } from "./endpoint.ts";
import { showContext, showJobs, showTools } from "./listings.ts";
import { addFolder, editRules } from "./rules.ts";
import { find } from "./search.ts";
import { manageServers, promptCommands } from "./servers.ts";
import { reviewChanges, send } from "./turns.ts";
import { redoTurn, rewind, undoTurn } from "./undo.ts";
import { workflow } from "./workflow.ts";

interface Action {
  run(ui: Ui, argument: string, attachments?: Attachment[]): unknown;
  /** It takes the images and the `@` files of the input. */
  attaches?: boolean;
  /** It cannot run while a turn does. */
  waits?: boolean;
}

export interface Command extends Action {
  name: string;
  note: string;
}

const BUILT_IN: Record<keyof typeof phrases.notes, Action> = {
  help: { run: showHelp },
  undo: { run: undoTurn, waits: true },
  redo: { run: redoTurn, waits: true },
  rewind: { run: rewind, waits: true },
  diff: { run: async (ui, scope) => (await import("./review.ts")).showDiff(ui, scope) },
  review: { run: reviewChanges, waits: true },
  model: { run: chooseModel },
  effort: { run: chooseEffort },
  mode: { run: chooseMode },
  new: { run: startAfresh, waits: true },
  clear: { run: startAfresh, waits: true },
  rename: { run: rename },
  export: { run: exportConversation },
  find: { run: find },
  resume: { run: resume, waits: true },
  compact: { run: compact, waits: true },
  context: { run: showContext },
  workflow: { run: workflow, waits: true },
  init: { run: (ui) => send(ui, { text: "/init", brief: INIT_REQUEST }), waits: true },
  rules: { run: editRules },
  "add-dir": { run: addFolder },
  tools: { run: showTools },
  mcp: { run: manageServers },
  jobs: { run: showJobs },
  copy: {
    run: (ui) =>
      ui.conversationView.lastAnswer ? ui.copy(ui.conversationView.lastAnswer) : ui.flash(phrases.nothingToCopy),
  },
  trace: { run: ({ view }) => Object.assign(view, { traceHidden: !view.traceHidden }) },
  setup: { run: (ui) => setUp(ui, false), waits: true },
  exit: { run: (ui) => ui.leave("leave") },
  quit: { run: (ui) => ui.leave("leave") },
};

/** The built-in commands, then one for each skill. */
export function commandsOf({ workspace, language }: Ui): Command[] {
  const skills = workspace.skills.filter(({ name }) => !isReservedCommand(name));
  const kept = Object.entries(BUILT_IN).filter(([name]) => !skills.some((skill) => skill.name.toLowerCase() === name));
  const builtIn = kept.map(([name, action]) => ({
    name,
    note: phrases.notes[name as keyof typeof BUILT_IN][language],
    ...action,
  }));
  return [...builtIn, ...skills.map(skillCommand), ...promptCommands(workspace)];
}

export const skillCommand = ({ name, description, hint }: CallableSkill): Command => ({
  name,
  note: joined([hint, description]),
  run: (ui, argument, attachments) => send(ui, { text: `/${name} ${argument}`.trim(), attachments }),
  attaches: true,
});

function showHelp(ui: Ui): Promise<unknown> {
  const { language } = ui;
  const table = (rows: [string, string][]): string =>
    rows.map(([term, meaning]) => `${fit(term, 22)}  ${meaning}`).join("\n");
  return ui.page(phrases.help[language], [
    ...KEYS.map(({ title, keys }) => ({
      title: title[language],
      text: table(keys.map(([key, meaning]) => [key, meaning[language]])),
      isDiff: false,
    })),
    {
      title: phrases.commands[language],
      text: table(commandsOf(ui).map(({ name, note }) => [`/${name}`, note])),
      isDiff: false,
    },
  ]);
}
