import { createInterface } from "node:readline";
import { type McpServer, type Servers, Workspace } from "../../agent/workspace.ts";
import type { JsonObject } from "../../core/events.ts";
import { isObject, tryJson } from "../../core/text.ts";
import { printError, printLine } from "../../frontends/output.ts";
import { warningsOf } from "../../frontends/print/headless.ts";
import { mcp as phrases } from "../../i18n/mcp.ts";
import { type Language, type Phrase, UserError } from "../../i18n/phrase.ts";
import { loadSettings } from "../../settings/settings.ts";
import { showHidden } from "../../views/card.ts";
import type { Invocation } from "../arguments.ts";
import { chat } from "../chat/chat.ts";
import type { ServerCommand } from "../server-arguments.ts";

const wrong = (phrase: Phrase): UserError => new UserError(phrase, 2);

export async function mcp(invocation: Invocation): Promise<number | "demo"> {
  const { options, language } = invocation;
  if (invocation.flags.help) {
    printLine(phrases.usage[language]);
    return 0;
  }
  const command = withScope(invocation.servers as ServerCommand);
  const { verb, name, flags } = command;
  const settings = await loadSettings(options);
  const warn = (phrase: Phrase): void => {
    // A server's state is printed anyway, or is about to be put right.
    const isTold = workspace.servers.some((each) => each.problem && phrase.en.endsWith(each.problem.en));
    if (!isTold) printError(phrase[language]);
  };
  const workspace = new Workspace(settings, warn);
  if (verb === "list") warningsOf(settings).forEach(warn);
  try {
    const servers = await workspace.manageServers();
    if (verb === "list") await list(servers, language);
    else if (verb === "import") await importServers(workspace, servers, command, language);
    else if (!name) throw wrong(phrases.usage);
    else if (verb === "add" || (verb === "remove" && (flags.project || servers.isWritten(name))))
      edit(servers, command, language);
    else {
      const server = servers.find(name);
      if (!server) return await sendAsMessage(invocation, command);
      if (verb === "remove") edit(servers, { ...command, name: server.name }, language);
      else await act(servers, server, verb, language);
    }
    return 0;
  } finally {
    await workspace.close();
  }
}

/** `--scope` is how servers' own manuals often say which file. */
function withScope(command: ServerCommand): ServerCommand {
  const { scope = "user", project } = command.flags;
  if (scope !== "user" && scope !== "project") throw wrong(phrases.usage);
  return { ...command, flags: { ...command.flags, project: project || scope === "project" } };
}

/** `reins mcp login fails` names no server. It is a message, as it always was. */
function sendAsMessage(invocation: Invocation, { verb, name }: ServerCommand): Promise<number | "demo"> {
  printError(phrases.takenAsMessage(name)[invocation.language]);
  return chat({ ...invocation, command: undefined, text: `mcp ${verb} ${name}` });
}

async function list(servers: Servers, language: Language): Promise<void> {
  if (servers.all.length === 0) return printLine(`${phrases.none[language]}\n${phrases.usage[language]}`);
  await servers.start();
  for (const server of servers.all) show(servers, server, language);
}

function show(servers: Servers, server: McpServer, language: Language): void {
  const { summary, details } = servers.describe(server);
  printLine([`${server.name} · ${summary[language]}`, ...details.map((detail) => `  ${detail[language]}`)].join("\n"));
}

function edit(servers: Servers, command: ServerCommand, language: Language): void {
  const { verb, name, flags } = command;
  let file = flags.project ? servers.projectFile : servers.userFile;
  if (verb === "add") servers.add(name, entryIn(command), file);
  else file = servers.remove(name, flags.project ? file : undefined);
  printLine((verb === "add" ? phrases.added : phrases.removed)(name, file)[language]);
  if (file === servers.projectFile) printLine(phrases.trustAgain[language]);
}

function entryIn({ target: [first, ...args], flags }: ServerCommand): JsonObject {
  if (!first) throw wrong(phrases.usage);
  const env = pairsIn(flags.env, "=");
  const headers = pairsIn(flags.header, ":");
  const type = flags.transport;
  if (type !== undefined && !/^(stdio|http|sse)$/.test(String(type))) throw wrong(phrases.usage);
  if (first.startsWith("{")) {
    const entry = tryJson(first);
    if (!isObject(entry) || env || headers || type) throw wrong(phrases.usage);
    return entry;
  }
  const isRemote = type ? type !== "stdio" : /^https?:\/\//i.test(first);
  if (isRemote ? env || args.length > 0 : headers) throw wrong(phrases.usage);
  // Other assistants that read a project's file need the type.
  return isRemote ? { type: type ?? "http", url: first, headers } : { command: first, args, env };
}

function pairsIn(given: (string | true)[] | undefined, separator: string): JsonObject | undefined {
  const pairs = given?.map((pair) => {
    const [name = "", ...value] = String(pair).split(separator);
    if (!name.trim() || value.length === 0) throw wrong(phrases.usage);
    return [name.trim(), value.join(separator).trim()];
  });
  return pairs && Object.fromEntries(pairs);
}

async function act(servers: Servers, server: McpServer, verb: string, language: Language): Promise<void> {
  if (verb === "logout") {
    server.logOut();
    return printLine(phrases.loggedOut(server.name)[language]);
  }
  if (verb !== "login") {
    servers.remember(server, verb === "enable");
    return printLine((verb === "enable" ? phrases.switchedOn : phrases.switchedOff)(server.name)[language]);
  }
  await server.start();
  await server.logIn({
    show: (url) => printLine(`${phrases.openToLogIn(url.href)[language]}\n${phrases.pasteAddress[language]}`),
    // With nothing to read, the browser may still come back.
    pasted: async (done) => (await nextLine(done)) ?? new Promise(() => {}),
  });
  show(servers, server, language);
}

async function importServers(
  workspace: Workspace,
  servers: Servers,
  { flags }: ServerCommand,
  language: Language,
): Promise<void> {
  const offers = await workspace.findServerOffers(false);
  if (offers.length === 0) return printLine(phrases.nothingToImport[language]);
  printLine(
    [phrases.offerIntro[language], ...offers.map(({ description }) => `  ${showHidden(description[language])}`)].join(
      "\n",
    ),
  );
  if (!flags.yes) printLine(phrases.copyQuestion[language]);
  const typed = flags.yes ? "y" : ((await nextLine()) ?? "").normalize("NFKC");
  const names = typed.split(/[\s,、]+/);
  const byName = offers.filter(({ name }) => names.includes(name));
  const chosen = /^(y|yes|是|同意)$/i.test(typed) ? offers : byName;
  if (chosen === byName && !names.every((word) => byName.some(({ name }) => name === word)))
    return printLine(phrases.notCopied[language]);
  for (const told of servers.copy(chosen)) printLine(told[language]);
}

/** The first line that is not empty. */
async function nextLine(signal?: AbortSignal): Promise<string | undefined> {
  for await (const line of createInterface({ input: process.stdin, terminal: false, signal })) {
    // Enter alone answers a question, and does not end a login.
    if (line.trim() || !signal) return line.trim();
  }
  return undefined;
}
