import { createInterface } from "node:readline";
import { isDeepStrictEqual } from "node:util";
import type { Flags, Invocation } from "../../session/commands/cli-command.ts";
import { isYes, printError, printLine } from "../../session/commands/output.ts";
import { warningsOf } from "../../session/commands/warnings.ts";
import { Workspace } from "../../session/workspace.ts";
import { loadSettings } from "../../settings/settings.ts";
import { type Language, type Phrase, UserError } from "../../util/phrase.ts";
import type { JsonObject } from "../../util/text.ts";
import { isObject, tryJson } from "../../util/text.ts";
import { formatOffers, formatServer } from "./format.ts";
import type { Offer } from "./importing.ts";
import type { McpServer } from "./server.ts";
import type { Servers } from "./servers.ts";
import { startupOf } from "./startup.ts";
import { texts } from "./texts.ts";

const wrong = (phrase: Phrase): UserError => new UserError(phrase, 2);

export async function mcp(invocation: Invocation): Promise<number> {
  const { command, operands, options, language } = invocation;
  const [, verb = "list"] = command.name.split(" ");
  const [name = ""] = operands;
  const settings = await loadSettings(options);
  const warn = (phrase: Phrase): void => {
    // Skip a server's failure warning: it is printed with the server's state, or this command is about to fix it.
    const isFailure = startupOf(workspace.project).servers?.all.some(
      (server) => server.problem && isDeepStrictEqual(phrase, texts.serverFailed(server.name, server.problem)),
    );
    if (!isFailure) printError(phrase[language]);
  };
  const workspace = new Workspace(settings, warn, []);
  if (verb === "list") warningsOf(settings).forEach(warn);
  try {
    const servers = await startupOf(workspace.project).loadServers();
    if (verb === "list") await list(servers, language);
    else if (verb === "import") await importServers(workspace, servers, invocation);
    else if (verb === "add") add(servers, invocation);
    else if (verb === "remove") remove(servers, name, invocation);
    else await act(servers, findServer(servers, name), verb, language);
    return 0;
  } finally {
    await workspace.close();
  }
}

function findServer(servers: Servers, name: string): McpServer {
  const server = servers.find(name);
  if (!server) throw wrong(texts.noSuchServer(name));
  return server;
}

const isForProject = (flags: Flags): boolean => flags.has("project") || flags.get("scope") === "project";

async function list(servers: Servers, language: Language): Promise<void> {
  if (servers.all.length === 0) return printLine(`${texts.none[language]}\n${texts.usage[language]}`);
  await servers.start();
  for (const server of servers.all) printLine(formatServer(servers, server, language));
}

function add(servers: Servers, { operands: [name = "", ...target], flags, language }: Invocation): void {
  const file = isForProject(flags) ? servers.projectFile : servers.userFile;
  servers.add(name, entryIn(target, flags), file);
  printLine(texts.added(name, file)[language]);
  if (file === servers.projectFile) printLine(texts.trustAgain[language]);
}

/** A server of an untrusted project is not loaded, but it can still be removed. */
function remove(servers: Servers, typed: string, { flags, language }: Invocation): void {
  const name = isForProject(flags) || servers.isWritten(typed) ? typed : findServer(servers, typed).name;
  const file = servers.remove(name, isForProject(flags) ? servers.projectFile : undefined);
  printLine(texts.removed(name, file)[language]);
  if (file === servers.projectFile) printLine(texts.trustAgain[language]);
}

function entryIn([first, ...args]: string[], flags: Flags): JsonObject {
  if (!first) throw wrong(texts.usage);
  const env = pairsIn(flags.getAll("env"), "=");
  const headers = pairsIn(flags.getAll("header"), ":");
  const type = flags.get("transport");
  if (first.startsWith("{")) {
    const entry = tryJson(first);
    if (!isObject(entry) || env || headers || type) throw wrong(texts.usage);
    return entry;
  }
  const isRemote = type ? type !== "stdio" : /^https?:\/\//i.test(first);
  if (isRemote ? env || args.length > 0 : headers) throw wrong(texts.usage);
  // Always write `type` for a remote server, because other assistants that read the project's file need it.
  return isRemote ? { type: type ?? "http", url: first, headers } : { command: first, args, env };
}

function pairsIn(given: string[], separator: string): JsonObject | undefined {
  const pairs = given.map((pair) => {
    const [name = "", ...value] = pair.split(separator);
    if (!name.trim() || value.length === 0) throw wrong(texts.usage);
    return [name.trim(), value.join(separator).trim()];
  });
  return pairs.length > 0 ? Object.fromEntries(pairs) : undefined;
}

async function act(servers: Servers, server: McpServer, verb: string, language: Language): Promise<void> {
  if (verb === "logout") {
    server.logOut();
    return printLine(texts.loggedOut(server.name)[language]);
  }
  if (verb !== "login") {
    servers.remember(server, verb === "enable");
    return printLine((verb === "enable" ? texts.switchedOn : texts.switchedOff)(server.name)[language]);
  }
  await server.start();
  await server.logIn({
    show: (url) => printLine(`${texts.openToLogIn(url.href)[language]}\n${texts.pasteAddress[language]}`),
    // If standard input has ended, keep waiting for the browser's redirect.
    pasted: async (done) => (await nextLine(done)) ?? new Promise(() => {}),
  });
  printLine(formatServer(servers, server, language));
}

async function importServers(workspace: Workspace, servers: Servers, { flags, language }: Invocation): Promise<void> {
  const offers = await startupOf(workspace.project).findOffers(false);
  if (offers.length === 0) return printLine(texts.nothingToImport[language]);
  printLine(formatOffers(offers, language));
  if (!flags.has("yes")) printLine(texts.copyQuestion[language]);
  const chosen = flags.has("yes") ? offers : chooseOffers(offers, (await nextLine()) ?? "");
  if (chosen.length === 0) return printLine(texts.notCopied[language]);
  for (const told of servers.copy(chosen)) printLine(told[language]);
}

/** The answer is a yes, or the names to copy. If any word is not a server's name, nothing is chosen. */
function chooseOffers(offers: Offer[], answer: string): Offer[] {
  if (isYes(answer)) return offers;
  const names = answer.normalize("NFKC").split(/[\s,、]+/);
  const areAllKnown = names.every((word) => offers.some(({ name }) => name === word));
  return areAllKnown ? offers.filter(({ name }) => names.includes(name)) : [];
}

/** Reads the next line from standard input. During a login, empty lines are skipped. */
async function nextLine(signal?: AbortSignal): Promise<string | undefined> {
  for await (const line of createInterface({ input: process.stdin, terminal: false, signal })) {
    // An empty line answers a question, but does not cancel a login.
    if (line.trim() || !signal) return line.trim();
  }
  return undefined;
}
