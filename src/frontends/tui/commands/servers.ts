import type { McpServer, Offer, Servers, Workspace } from "../../../agent/workspace.ts";
import { commands } from "../../../i18n/commands.ts";
import { mcp as phrases } from "../../../i18n/mcp.ts";
import type { Phrase } from "../../../i18n/phrase.ts";
import { showHidden } from "../../../views/card.ts";
import type { Ui } from "../state/ui.ts";
import { send } from "./turns.ts";

/** Lists the MCP servers, and acts on one. `name` goes straight to it. */
export async function manageServers(ui: Ui, name: string): Promise<void> {
  const { workspace, language } = ui;
  const servers = await workspace.manageServers();
  const named = servers.find(name.trim());
  if (named) return manage(ui, servers, named);
  if (name.trim()) return ui.flash(phrases.noSuchServer(name.trim()));
  const chosen = await ui.pick({
    title: phrases.title[language],
    text: servers.all.length > 0 ? undefined : phrases.none[language],
    choices: [
      ...servers.all.map((server) => ({
        label: showHidden(server.name),
        note: servers.describe(server).summary[language],
        value: () => manage(ui, servers, server),
      })),
      { label: `+ ${phrases.actions.add[language]}`, value: () => add(ui, servers) },
      { label: `+ ${phrases.actions.import[language]}`, value: () => importServers(ui) },
    ],
  });
  await chosen?.();
}

/** Offers the servers that the user has in other assistants, on the first run that finds such settings. */
export async function offerServers(ui: Ui): Promise<void> {
  const offers = await ui.workspace.findServerOffers(true);
  if (offers.length > 0) await offer(ui, offers);
}

/** A command for each prompt of a server, unless a skill has its name. */
export function promptCommands({ prompts, skills }: Workspace) {
  return prompts
    .filter(({ name }) => !skills.some((skill) => skill.name === name))
    .map(({ name, description }) => promptCommand(name, description));
}

/** A server that is still starting has listed no prompts. The turn waits for it, and says if there is no such prompt. */
export function unlistedPrompt({ servers }: Workspace, name = "") {
  return servers.some((server) => name.startsWith(`${server.name}:`)) ? promptCommand(name, "") : undefined;
}

const promptCommand = (name: string, note: string) => ({
  name,
  note,
  waits: true,
  run: async (ui: Ui, argument: string) =>
    send(ui, { text: `/${name} ${argument}`.trim(), attachments: await ui.workspace.attach(argument) }),
});

async function manage(ui: Ui, servers: Servers, server: McpServer): Promise<void> {
  const { language } = ui;
  const { actions } = phrases;
  const { name, state } = server;
  const connect = async (): Promise<void> => {
    ui.flash(phrases.connecting(name));
    await servers.reconnect(server);
    sayIfReady(ui, servers, server);
  };
  const switchOn = (): Promise<void> => {
    servers.remember(server, true);
    return connect();
  };
  const switchOff = async (): Promise<void> => {
    servers.remember(server, false);
    await server.stop();
    ui.say(phrases.switchedOff(name));
  };
  const logOut = (): Promise<void> => {
    server.logOut();
    ui.say(phrases.loggedOut(name));
    return server.start();
  };
  const remove = (): void => ui.say(phrases.removed(name, servers.remove(name, servers.userFile)));
  const isOn = state !== "off";
  const all: [offered: boolean, label: Phrase, run: () => unknown][] = [
    [isOn && server.canLogIn && state === "needsLogin", actions.logIn, () => logIn(ui, servers, server)],
    [isOn, actions.reconnect, connect],
    [isOn, actions.switchOff, switchOff],
    [!isOn, actions.switchOn, switchOn],
    [state === "ready", actions.browse, () => browse(ui, servers, server)],
    [isOn && server.canLogIn && state !== "needsLogin", actions.logIn, () => logIn(ui, servers, server)],
    [isOn && server.loggedIn, actions.logOut, logOut],
    [server.entry.file === servers.userFile, actions.remove, remove],
    [true, commands.back, () => manageServers(ui, "")],
  ];
  const { summary, details } = servers.describe(server);
  const chosen = await ui.pick({
    title: `${showHidden(name)} · ${summary[language]}`,
    text: details.map((detail) => showHidden(detail[language])).join("\n"),
    choices: all.filter(([offered]) => offered).map(([, label, value]) => ({ label: label[language], value })),
  });
  await chosen?.();
}

/** A server that failed has given its own notice. */
function sayIfReady(ui: Ui, servers: Servers, server: McpServer): void {
  if (server.state === "ready") ui.say(`${server.name} · ${servers.describe(server).summary[ui.language]}`);
}

async function logIn(ui: Ui, servers: Servers, server: McpServer): Promise<void> {
  await server.logIn({
    show: (url) => ui.say(phrases.openToLogIn(url.href), "plain"),
    pasted: (done) => ui.ask({ title: phrases.pasteAddress[ui.language] }, done),
  });
  sayIfReady(ui, servers, server);
}

async function browse(ui: Ui, servers: Servers, server: McpServer): Promise<void> {
  const { language } = ui;
  const resources = await server.listResources();
  const prompts = servers.prompts.filter((prompt) => prompt.server === server.name);
  const mention = (uri: string): string =>
    /\s/.test(server.name + uri) ? `@"${server.name}:${uri}"` : `@${server.name}:${uri}`;
  const parts: [Phrase, string[]][] = [
    [phrases.parts.tools, server.tools.map(({ name }) => name)],
    [phrases.parts.prompts, prompts.map(({ name, description }) => `/${name}  ${description}`)],
    [phrases.parts.resources, resources.map(({ uri, name }) => `${mention(uri)}  ${name}`)],
    [phrases.parts.instructions, server.instructions ? [server.instructions] : []],
  ];
  const filled = parts.filter(([, lines]) => lines.length > 0);
  await ui.page(
    server.name,
    filled.map(([title, lines]) => ({ title: title[language], text: lines.join("\n"), isDiff: false })),
  );
}

async function add(ui: Ui, servers: Servers): Promise<void> {
  const name = await ui.ask({ title: phrases.askName[ui.language] });
  const target = name && (await ui.ask({ title: phrases.askTarget[ui.language] }));
  if (!name || !target) return;
  servers.addLine(name, target);
  ui.say(phrases.added(name, servers.userFile));
  await servers.start();
  const server = servers.find(name);
  if (server) sayIfReady(ui, servers, server);
}

async function importServers(ui: Ui): Promise<void> {
  const offers = await ui.workspace.findServerOffers(false);
  if (offers.length > 0) await offer(ui, offers);
  else ui.say(phrases.nothingToImport);
}

async function offer(ui: Ui, offers: Offer[]): Promise<void> {
  const { language } = ui;
  const lineFor = ({ description }: Offer): string => showHidden(description[language]);
  // The list goes into the chat, where it can be read whole however long it is.
  ui.say([phrases.offerIntro[language], ...offers.map((each) => `  ${lineFor(each)}`)].join("\n"), "plain");
  const answer = await ui.pick({
    title: phrases.copyTitle(offers.length)[language],
    choices: (["no", "all", "each"] as const).map((value) => ({ label: phrases.answers[value][language], value })),
  });
  const chosen = answer === "all" ? [...offers] : [];
  for (const each of answer === "each" ? offers : []) {
    const choices = (["no", "yes"] as const).map((value) => ({ label: phrases.answers[value][language], value }));
    const one = await ui.pick({ title: phrases.copyTitle(1)[language], text: lineFor(each), choices });
    if (one === undefined) break;
    if (one === "yes") chosen.push(each);
  }
  if (chosen.length === 0) return ui.say(phrases.notCopied);
  const servers = await ui.workspace.manageServers();
  for (const told of servers.copy(chosen)) ui.say(told, "info", true);
  void servers.start();
}
