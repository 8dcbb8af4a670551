import { PassThrough, Readable, Writable } from "node:stream";
import { client, methods, ndJsonStream, PROTOCOL_VERSION } from "@agentclientprotocol/sdk";

const { session } = methods.agent;

export const choose = (optionId) => () => ({ outcome: { outcome: "selected", optionId } });

/** The SDK's own client, connected to the built program. */
export async function editorIn(
  here,
  { answer = choose("reject_once"), fillForm = () => ({ action: "cancel" }), capabilities = {}, args = [] } = {},
) {
  const { child, ended } = here.start(["acp", ...args], { input: null });
  const updates = [];
  const questions = [];
  const { agent } = client({ name: "test" })
    .onNotification(methods.client.session.update, ({ params }) => void updates.push(params.update))
    .onRequest(methods.client.session.requestPermission, (context) => {
      questions.push(context.params);
      return answer(context);
    })
    .onRequest(methods.client.elicitation.create, ({ params }) => fillForm(params))
    .connect(ndJsonStream(Writable.toWeb(child.stdin), Readable.toWeb(child.stdout.pipe(new PassThrough()))));
  const { authMethods } = await agent.request(methods.agent.initialize, {
    protocolVersion: PROTOCOL_VERSION,
    clientCapabilities: capabilities,
  });
  const where = { cwd: here.work.root, mcpServers: [] };
  const of = (kind) => updates.filter(({ sessionUpdate }) => sessionUpdate === kind);
  return {
    agent,
    authMethods,
    questions,
    of,
    textOf: (kind) => of(kind).map(({ content }) => content.text),
    create: (more = {}) => agent.request(session.new, { ...where, ...more }),
    load: (sessionId) => agent.request(session.load, { ...where, sessionId }),
    async prompt(sessionId, text = "Go", ...blocks) {
      const { stopReason } = await agent.request(session.prompt, {
        sessionId,
        prompt: [{ type: "text", text }, ...blocks],
      });
      return stopReason;
    },
    leave: () => child.stdin.end() && ended,
  };
}
