import { Readable, Writable } from "node:stream";
import {
  type AgentContext,
  agent,
  type McpServer,
  methods,
  ndJsonStream,
  PROTOCOL_VERSION,
  RequestError,
} from "@agentclientprotocol/sdk";
import manifest from "../../../package.json" with { type: "json" };
import { storedConversations } from "../../agent/stored-conversations.ts";
import { stopBeforeDying } from "../../host/signals.ts";
import { phraseOf } from "../../i18n/phrase.ts";
import { stored } from "../../i18n/stored.ts";
import { checkedMode, loadSettings } from "../../settings/settings.ts";
import type { Invocation } from "../arguments.ts";
import { keepStdoutClean } from "../output.ts";
import { EditorSession } from "./session.ts";

const ERROR_CODES = { internal: -32603, notFound: -32002 };

/** Serves the Agent Client Protocol on stdio until the editor closes it. */
export async function acp({ options, language }: Invocation): Promise<number> {
  keepStdoutClean();
  const sessions = new Map<string, EditorSession>();
  stopBeforeDying(() => Promise.all([...sessions.values()].map(({ workspace }) => workspace.stop())));
  let showsNotices = false;
  /** By this code an editor knows to start a new session instead. */
  const notFound = (id: string): RequestError =>
    new RequestError(ERROR_CODES.notFound, stored.noSuchConversation(id)[language]);
  const find = (id: string): EditorSession => {
    const session = sessions.get(id);
    if (!session) throw notFound(id);
    return session;
  };
  const open = async (cwd: string, servers: McpServer[], client: AgentContext, id?: string): Promise<EditorSession> => {
    // An editor starts Reins wherever it likes, so the session's folder stands for the start folder.
    const settings = await loadSettings({ ...options, workspace: cwd }, process.env, cwd);
    if (id !== undefined) {
      if (
        !storedConversations(settings)
          .list()
          .some((each) => each.id === id)
      )
        throw notFound(id);
      await sessions.get(id)?.workspace.close();
    }
    const session = new EditorSession(settings, id, { client, language, showsNotices });
    await session.start(servers).catch(async (error) => {
      await session.workspace.close();
      throw error;
    });
    sessions.set(session.conversation.id, session);
    return session;
  };
  /** The editor shows an error's message, so it must be the whole sentence. */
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
      return {
        protocolVersion: PROTOCOL_VERSION,
        agentInfo: { name: manifest.name, version: manifest.version },
        agentCapabilities: {
          loadSession: true,
          promptCapabilities: { image: true, embeddedContext: true },
          mcpCapabilities: { http: true },
        },
      };
    })
    .onRequest(
      session.new,
      explained(async ({ params, client }) => {
        const opened = await open(params.cwd, params.mcpServers, client);
        return { sessionId: opened.conversation.id, modes: opened.modes };
      }),
    )
    .onRequest(
      session.load,
      explained(async ({ params, client }) => ({
        modes: (await open(params.cwd, params.mcpServers, client, params.sessionId)).modes,
      })),
    )
    .onRequest(
      session.setMode,
      explained(async ({ params }) => {
        find(params.sessionId).conversation.setMode(checkedMode(params.modeId));
        return {};
      }),
    )
    .onRequest(
      session.prompt,
      explained(async ({ params }) => ({ stopReason: await find(params.sessionId).prompt(params.prompt) })),
    )
    .onNotification(session.cancel, ({ params }) => sessions.get(params.sessionId)?.conversation.interrupt())
    .connect(ndJsonStream(Writable.toWeb(process.stdout), Readable.toWeb(process.stdin) as ReadableStream<Uint8Array>));

  await connection.closed;
  await Promise.all([...sessions.values()].map(({ workspace }) => workspace.close()));
  return 0;
}
