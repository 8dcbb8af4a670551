import { Readable, Writable } from "node:stream";
import {
  type AgentContext,
  agent,
  methods,
  ndJsonStream,
  PROTOCOL_VERSION,
  RequestError,
  type ResumeSessionRequest,
} from "@agentclientprotocol/sdk";
import manifest from "../../../package.json" with { type: "json" };
import type { Invocation } from "../../session/commands/cli-command.ts";
import { keepStdoutClean } from "../../session/commands/output.ts";
import type { ConversationChoice } from "../../session/conversation-log.ts";
import { storedChoices, storedConversations } from "../../session/storage/stored-conversations.ts";
import { texts as sessionTexts } from "../../session/texts.ts";
import { loadSettings, type Settings } from "../../settings/settings.ts";
import { cleanUpOnSignal } from "../../system/processes/signals.ts";
import { phraseOf } from "../../util/phrase.ts";
import { authMethods, logInAtTerminal, requireLogin, SAVED_LOGIN } from "./auth.ts";
import { listSessions } from "./listing.ts";
import { invalid } from "./options.ts";
import { EditorSession } from "./session.ts";

/** The session that the editor asks for. If `sessionId` is absent, a new session is created. */
type Wanted = Omit<ResumeSessionRequest, "sessionId"> & { sessionId?: string };

const ERROR_CODES = { internal: -32603, notFound: -32002 };

/** Serves the Agent Client Protocol on stdio until the editor closes it. */
export async function acp(invocation: Invocation): Promise<number> {
  const { options, language, flags } = invocation;
  if (flags.has("setup")) return logInAtTerminal(invocation);
  keepStdoutClean();
  const sessions = new Map<string, EditorSession>();
  cleanUpOnSignal(() => Promise.all([...sessions.values()].map(({ workspace }) => workspace.stop())));
  let showsNotices = false;
  let showsForms = false;
  /** `authenticate` names no folder, but a folder may have its own endpoint, so the last folder is remembered. */
  let lastFolder = process.cwd();
  /** This error code makes an editor start a new session instead. */
  const notFound = (id: string): RequestError =>
    new RequestError(ERROR_CODES.notFound, sessionTexts.noSuchConversation(id)[language]);
  const find = (id: string): EditorSession => {
    const session = sessions.get(id);
    if (!session) throw notFound(id);
    return session;
  };
  // An editor may start Reins in any folder, so the session's folder is used as the start folder.
  const settingsIn = (cwd: string, added: string[] = []): Promise<Settings> =>
    loadSettings(
      { ...options, workspace: cwd, addedFolders: [...(options.addedFolders ?? []), ...added] },
      process.env,
      cwd,
    );
  const open = async (wanted: Wanted, client: AgentContext, replay: boolean): Promise<EditorSession> => {
    const { cwd, additionalDirectories, mcpServers = [], sessionId: id } = wanted;
    const settings = await settingsIn(cwd, additionalDirectories);
    lastFolder = cwd;
    requireLogin(settings, language);
    const known = id === undefined ? undefined : sessions.get(id);
    const choice = id === undefined ? {} : choiceFor(id, settings, known?.workspace.settings.store === settings.store);
    if (!choice) throw notFound(String(id));
    await known?.workspace.close();
    const session = new EditorSession(settings, choice, { client, language, showsNotices, showsForms });
    await session.start(mcpServers, replay).catch(async (error) => {
      await session.workspace.close();
      throw error;
    });
    sessions.set(session.conversation.id, session);
    return session;
  };
  /**
   * Wraps a request handler so that its errors carry a complete message, because the editor shows only that message.
   */
  const explained =
    <Context, Response>(handler: (context: Context) => Promise<Response>) =>
    (context: Context): Promise<Response> =>
      handler(context).catch((error) => {
        throw error instanceof RequestError ? error : new RequestError(ERROR_CODES.internal, phraseOf(error)[language]);
      });

  const { session } = methods.agent;
  const connection = agent({ name: manifest.name })
    .onRequest(methods.agent.initialize, ({ params }) => {
      showsNotices = Boolean(params.clientCapabilities?.session?.notices);
      showsForms = Boolean(params.clientCapabilities?.elicitation?.form);
      return {
        protocolVersion: PROTOCOL_VERSION,
        agentInfo: { name: manifest.name, version: manifest.version },
        authMethods: authMethods(params.clientCapabilities, language),
        agentCapabilities: {
          loadSession: true,
          promptCapabilities: { image: true, embeddedContext: true },
          mcpCapabilities: { http: true },
          sessionCapabilities: { list: {}, resume: {}, close: {}, additionalDirectories: {} },
        },
      };
    })
    .onRequest(
      methods.agent.authenticate,
      explained(async ({ params }) => {
        if (params.methodId !== SAVED_LOGIN) throw invalid(params.methodId, [SAVED_LOGIN], language);
        requireLogin(await settingsIn(lastFolder), language);
        for (const each of sessions.values()) {
          each.options.reconnect(await settingsIn(each.workspace.settings.workspace));
          each.announceOptions();
        }
        return {};
      }),
    )
    .onRequest(
      session.new,
      explained(async ({ params, client }) => {
        const opened = await open(params, client, false);
        return { sessionId: opened.conversation.id, ...opened.state };
      }),
    )
    .onRequest(
      session.load,
      explained(async ({ params, client }) => (await open(params, client, true)).state),
    )
    .onRequest(
      session.resume,
      explained(async ({ params, client }) => (await open(params, client, false)).state),
    )
    .onRequest(
      session.list,
      explained(async ({ params }) => listSessions(params, await settingsIn(process.cwd()), language)),
    )
    .onRequest(
      session.close,
      explained(async ({ params }) => {
        const closing = find(params.sessionId);
        sessions.delete(params.sessionId);
        closing.cancel();
        await closing.workspace.close();
        return {};
      }),
    )
    .onRequest(
      session.setMode,
      explained(async ({ params }) => {
        const chosen = find(params.sessionId);
        chosen.options.set("mode", params.modeId);
        chosen.announceOptions();
        return {};
      }),
    )
    .onRequest(
      session.setConfigOption,
      explained(async ({ params }) => {
        const chosen = find(params.sessionId);
        chosen.choose(params.configId, String(params.value));
        return { configOptions: chosen.options.all };
      }),
    )
    .onRequest(
      session.prompt,
      explained(async ({ params }) => ({ stopReason: await find(params.sessionId).prompt(params.prompt) })),
    )
    .onNotification(session.cancel, ({ params }) => sessions.get(params.sessionId)?.cancel())
    .connect(ndJsonStream(Writable.toWeb(process.stdout), Readable.toWeb(process.stdin) as ReadableStream<Uint8Array>));

  await connection.closed;
  await Promise.all([...sessions.values()].map(({ workspace }) => workspace.close()));
  return 0;
}

/**
 * Chooses the conversation to open. A session with no message has no log yet, but it must keep the mode that was chosen
 * for it.
 */
function choiceFor(id: string, settings: Settings, isOpen: boolean): ConversationChoice | undefined {
  const listings = storedConversations(settings).list();
  if (listings.some((each) => each.id === id)) return { id };
  return isOpen || storedChoices(settings).choicesOf(id).mode ? { newId: id } : undefined;
}
