import type { McpServer, Offer, Servers } from "../../agent/workspace.ts";
import { mcp as phrases } from "../../i18n/mcp.ts";
import { type Phrase, UserError } from "../../i18n/phrase.ts";
import type { Session } from "../../session/session.ts";
import { texts } from "../../session/texts.ts";
import { showHidden } from "../../views/card.ts";
import { formatServer } from "./format.ts";

/** Lists the MCP servers, and acts on one. `name` goes straight to it. */
export async function manageServers(session: Session, name: string): Promise<void> {
  const { workspace, language, prompter } = session;
  const servers = await workspace.manageServers();
  const named = servers.find(name);
  if (name && !named) throw new UserError(phrases.noSuchServer(name));
  if (!prompter.canAsk) return listServers(session, servers, named ? [named] : servers.all);
  if (named) return manage(session, servers, named);
  const chosen = await prompter.pick({
    title: phrases.title[language],
    text: servers.all.length > 0 ? undefined : phrases.none[language],
    choices: [
      ...servers.all.map((server) => ({
        label: showHidden(server.name),
        note: servers.describe(server).summary[language],
        value: () => manage(session, servers, server),
      })),
      { label: `+ ${phrases.actions.add[language]}`, value: () => add(session, servers) },
      { label: `+ ${phrases.actions.import[language]}`, value: () => importServers(session) },
    ],
  });
  await chosen?.();
}

async function listServers(session: Session, servers: Servers, listed: readonly McpServer[]): Promise<void> {
  const { workspace, prompter, language } = session;
  await workspace.ready;
  if (listed.length === 0) prompter.say(phrases.none);
  for (const server of listed) prompter.say(formatServer(servers, server, language));
  prompter.say(phrases.usage, "progress");
}

async function manage(session: Session, servers: Servers, server: McpServer): Promise<void> {
  const { language, prompter } = session;
  const { actions } = phrases;
  const { name, state } = server;
  const connect = async (): Promise<void> => {
    prompter.flash(phrases.connecting(name));
    await servers.reconnect(server);
    sayIfReady(session, servers, server);
  };
  const switchOn = (): Promise<void> => {
    servers.remember(server, true);
    return connect();
  };
  const switchOff = async (): Promise<void> => {
    servers.remember(server, false);
    await server.stop();
    prompter.say(phrases.switchedOff(name));
  };
  const logOut = (): Promise<void> => {
    server.logOut();
    prompter.say(phrases.loggedOut(name));
    return server.start();
  };
  const remove = (): void => prompter.say(phrases.removed(name, servers.remove(name, servers.userFile)));
  const isOn = state !== "off";
  const all: [offered: boolean, label: Phrase, run: () => unknown][] = [
    [isOn && server.canLogIn && state === "needsLogin", actions.logIn, () => logIn(session, servers, server)],
    [isOn, actions.reconnect, connect],
    [isOn, actions.switchOff, switchOff],
    [!isOn, actions.switchOn, switchOn],
    [state === "ready", actions.browse, () => browse(session, servers, server)],
    [isOn && server.canLogIn && state !== "needsLogin", actions.logIn, () => logIn(session, servers, server)],
    [isOn && server.loggedIn, actions.logOut, logOut],
    [server.entry.file === servers.userFile, actions.remove, remove],
    [true, texts.back, () => manageServers(session, "")],
  ];
  const { summary, details } = servers.describe(server);
  const chosen = await prompter.pick({
    title: `${showHidden(name)} · ${summary[language]}`,
    text: details.map((detail) => showHidden(detail[language])).join("\n"),
    choices: all.filter(([offered]) => offered).map(([, label, value]) => ({ label: label[language], value })),
  });
  await chosen?.();
}

/** A server that failed has given its own notice. */
function sayIfReady(session: Session, servers: Servers, server: McpServer): void {
  if (server.state === "ready")
    session.prompter.say(`${server.name} · ${servers.describe(server).summary[session.language]}`);
}

async function logIn(session: Session, servers: Servers, server: McpServer): Promise<void> {
  await server.logIn({
    show: (url) => session.prompter.say(phrases.openToLogIn(url.href), "plain"),
    pasted: (done) => session.prompter.ask({ title: phrases.pasteAddress[session.language] }, done),
  });
  sayIfReady(session, servers, server);
}

async function browse(session: Session, servers: Servers, server: McpServer): Promise<void> {
  const { language, prompter } = session;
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
  await prompter.page(
    server.name,
    filled.map(([title, lines]) => ({ title: title[language], text: lines.join("\n"), isDiff: false })),
  );
}

async function add(session: Session, servers: Servers): Promise<void> {
  const name = await session.prompter.ask({ title: phrases.askName[session.language] });
  const target = name && (await session.prompter.ask({ title: phrases.askTarget[session.language] }));
  if (!name || !target) return;
  servers.addLine(name, target);
  session.prompter.say(phrases.added(name, servers.userFile));
  await servers.start();
  const server = servers.find(name);
  if (server) sayIfReady(session, servers, server);
}

async function importServers(session: Session): Promise<void> {
  const offers = await session.workspace.findServerOffers(false);
  if (offers.length > 0) await offerServers(session, offers);
  else session.prompter.say(phrases.nothingToImport);
}

/** Offers to copy the servers that the user has in other assistants. */
export async function offerServers(session: Session, offers: Offer[]): Promise<void> {
  const { language, prompter } = session;
  const lineFor = ({ description }: Offer): string => showHidden(description[language]);
  // The list goes into the chat, where it can be read whole however long it is.
  prompter.say([phrases.offerIntro[language], ...offers.map((each) => `  ${lineFor(each)}`)].join("\n"), "plain");
  const answer = await prompter.pick({
    title: phrases.copyTitle(offers.length)[language],
    choices: (["no", "all", "each"] as const).map((value) => ({ label: phrases.answers[value][language], value })),
  });
  const chosen = answer === "all" ? [...offers] : [];
  for (const each of answer === "each" ? offers : []) {
    const choices = (["no", "yes"] as const).map((value) => ({ label: phrases.answers[value][language], value }));
    const one = await prompter.pick({ title: phrases.copyTitle(1)[language], text: lineFor(each), choices });
    if (one === undefined) break;
    if (one === "yes") chosen.push(each);
  }
  if (chosen.length === 0) return prompter.say(phrases.notCopied);
  const servers = await session.workspace.manageServers();
  for (const told of servers.copy(chosen)) prompter.say(told, "info", true);
  void servers.start();
}
