import { listChoices } from "../../session/commands/prompter.ts";
import type { Session } from "../../session/commands/session.ts";
import { texts as sessionTexts } from "../../session/texts.ts";
import { showHidden } from "../../util/format.ts";
import { type Phrase, UserError } from "../../util/phrase.ts";
import { textSection } from "../../views/section.ts";
import { formatOffer, formatOffers, formatServer } from "./format.ts";
import type { Offer } from "./importing.ts";
import type { McpServer } from "./server.ts";
import type { Servers } from "./servers.ts";
import { startupOf } from "./startup.ts";
import { texts } from "./texts.ts";

/** Lists the MCP servers, and acts on the chosen one. If `name` is given, the list is skipped. */
export async function manageServers(session: Session, name: string): Promise<void> {
  const { workspace, language, prompter } = session;
  const servers = await startupOf(workspace.project).loadServers();
  const named = servers.find(name);
  if (name && !named) throw new UserError(texts.noSuchServer(name));
  if (!prompter.canAsk) return listServers(session, servers, named ? [named] : servers.all);
  if (named) return manage(session, servers, named);
  const chosen = await prompter.pick({
    title: texts.title[language],
    text: servers.all.length > 0 ? undefined : texts.none[language],
    choices: [
      ...servers.all.map((server) => ({
        label: showHidden(server.name),
        note: servers.describe(server).summary[language],
        value: () => manage(session, servers, server),
      })),
      { label: `+ ${texts.actions.add[language]}`, value: () => add(session, servers) },
      { label: `+ ${texts.actions.import[language]}`, value: () => importServers(session) },
    ],
  });
  await chosen?.();
}

async function listServers(session: Session, servers: Servers, listed: readonly McpServer[]): Promise<void> {
  const { workspace, prompter, language } = session;
  await workspace.ready;
  if (listed.length === 0) prompter.say(texts.none);
  for (const server of listed) prompter.say(formatServer(servers, server, language));
  prompter.say(texts.usage, "progress");
}

async function manage(session: Session, servers: Servers, server: McpServer): Promise<void> {
  const { language, prompter } = session;
  const { actions } = texts;
  const { name, state } = server;
  const connect = async (): Promise<void> => {
    prompter.flash(texts.connecting(name));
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
    prompter.say(texts.switchedOff(name));
  };
  const logOut = (): Promise<void> => {
    server.logOut();
    prompter.say(texts.loggedOut(name));
    return server.start();
  };
  const remove = (): void => prompter.say(texts.removed(name, servers.remove(name, servers.userFile)));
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
    [true, sessionTexts.back, () => manageServers(session, "")],
  ];
  const { summary, details } = servers.describe(server);
  const chosen = await prompter.pick({
    title: `${showHidden(name)} · ${summary[language]}`,
    text: details.map((detail) => showHidden(detail[language])).join("\n"),
    choices: all.filter(([offered]) => offered).map(([, label, value]) => ({ label: label[language], value })),
  });
  await chosen?.();
}

/** Says that the server is ready. If it failed, says nothing, because a warning has already been shown. */
function sayIfReady(session: Session, servers: Servers, server: McpServer): void {
  if (server.state === "ready")
    session.prompter.say(`${server.name} · ${servers.describe(server).summary[session.language]}`);
}

async function logIn(session: Session, servers: Servers, server: McpServer): Promise<void> {
  await server.logIn({
    show: (url) => session.prompter.say(texts.openToLogIn(url.href), "plain"),
    pasted: (done) => session.prompter.ask({ title: texts.pasteAddress[session.language] }, done),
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
    [texts.parts.tools, server.tools.map(({ name }) => name)],
    [texts.parts.prompts, prompts.map(({ name, description }) => `/${name}  ${description}`)],
    [texts.parts.resources, resources.map(({ uri, name }) => `${mention(uri)}  ${name}`)],
    [texts.parts.instructions, server.instructions ? [server.instructions] : []],
  ];
  const filled = parts.filter(([, lines]) => lines.length > 0);
  await prompter.page(
    server.name,
    filled.map(([title, lines]) => textSection(title[language], lines.join("\n"))),
  );
}

async function add(session: Session, servers: Servers): Promise<void> {
  const name = await session.prompter.ask({ title: texts.askName[session.language] });
  const target = name && (await session.prompter.ask({ title: texts.askTarget[session.language] }));
  if (!name || !target) return;
  servers.addLine(name, target);
  session.prompter.say(texts.added(name, servers.userFile));
  await servers.start();
  const server = servers.find(name);
  if (server) sayIfReady(session, servers, server);
}

async function importServers(session: Session): Promise<void> {
  const offers = await startupOf(session.workspace.project).findOffers(false);
  if (offers.length > 0) await offerServers(session, offers);
  else session.prompter.say(texts.nothingToImport);
}

/** Offers to copy the servers that the user has in other assistants. */
export async function offerServers(session: Session, offers: Offer[]): Promise<void> {
  const { language, prompter } = session;
  // Print the list in the chat, where even a long list can be read in full.
  prompter.say(formatOffers(offers, language), "plain");
  const answer = await prompter.pick({
    title: texts.copyTitle(offers.length)[language],
    choices: listChoices(["no", "all", "each"], texts.answers, language),
  });
  const chosen = answer === "all" ? [...offers] : [];
  for (const each of answer === "each" ? offers : []) {
    const choices = listChoices(["no", "yes"], texts.answers, language);
    const one = await prompter.pick({
      title: texts.copyTitle(1)[language],
      text: formatOffer(each, language),
      choices,
    });
    if (one === undefined) break;
    if (one === "yes") chosen.push(each);
  }
  if (chosen.length === 0) return prompter.say(texts.notCopied);
  const servers = await startupOf(session.workspace.project).loadServers();
  for (const told of servers.copy(chosen)) prompter.say(told, "info", true);
  void servers.start();
}
