import { readdirSync } from "node:fs";
import { pathToFileURL } from "node:url";
import { methods } from "@agentclientprotocol/sdk";
import { expect, test } from "vitest";
import { call, DONE, KEY, MODEL, refuse, serve, shell } from "../support/endpoint.ts";
import { place } from "../support/program.ts";
import { choose, editorIn } from "./editor.ts";
import { ESC, show } from "./tui/screen.ts";

const { session } = methods.agent;
const POLL_OPTIONS = { timeout: 20_000 };
const EDIT = call("edit_file", { path: "a.txt", old_text: "two", new_text: "2" });

async function setUp(script, { files = {}, ...options } = {}) {
  const endpoint = await serve(script);
  const here = place(endpoint, { "a.txt": "one\ntwo\n", ...files });
  const editor = await editorIn(here, options);
  const { sessionId: id, modes } = await editor.create();
  return { endpoint, here, editor, id, modes };
}

test("text and thoughts stream, attachments reach the model, and the program ends with its input", async () => {
  const reply = { text: "An answer in several pieces, 你好", reasoning: "Hm.", usage: { prompt_tokens: 5000 } };
  const { endpoint, here, editor, id } = await setUp([reply]);
  const link = { type: "resource_link", name: "b", uri: pathToFileURL(here.work.path("b c.txt")).href };
  const embedded = { type: "resource", resource: { uri: "untitled:1", text: "unsaved words" } };
  expect(await editor.prompt(id, "Read", link, embedded)).toBe("end_turn");
  expect(editor.textOf("agent_message_chunk").length).toBeGreaterThan(1);
  expect(editor.textOf("agent_message_chunk").join("")).toBe(reply.text);
  expect(editor.textOf("agent_thought_chunk")).toEqual(["Hm."]);
  expect(editor.of("usage_update")).toMatchObject([{ used: expect.closeTo(5000, -2), size: 120_000 }]);
  for (const words of [here.work.path("b c.txt"), "unsaved words"]) expect(endpoint.last.raw).toContain(words);
  expect(await editor.leave()).toMatchObject({ code: 0, stderr: "" });
});

test("a plan and an edit's diff are shown, and shown again when another process loads the session", async () => {
  const plan = call("update_plan", { steps: [{ title: "Edit", status: "doing" }] });
  const { endpoint, here, editor, id } = await setUp([plan, EDIT, DONE, DONE]);
  await editor.prompt(id, "Fix it");
  await editor.leave();
  const later = await editorIn(here);
  await later.load(id);

  const path = here.work.path("a.txt");
  for (const { of, textOf } of [editor, later]) {
    expect(of("plan")).toMatchObject([{ entries: [{ content: "Edit", status: "in_progress" }] }]);
    const edit = of("tool_call")[1];
    expect(edit).toMatchObject({ title: "edit_file a.txt", kind: "edit", locations: [{ path }] });
    expect(of("tool_call_update").filter(({ toolCallId }) => toolCallId === edit.toolCallId)).toMatchObject([
      { status: "in_progress" },
      { status: "completed", content: [{ type: "diff", path, oldText: "one\ntwo", newText: "one\n2" }] },
    ]);
    expect(textOf("agent_message_chunk")).toEqual([DONE.text]);
    expect(of("tool_call").at(-1).title).toContain("Receipt  ? unchecked");
  }
  expect(later.textOf("user_message_chunk")).toEqual(["Fix it"]);
  expect([await later.prompt(id), endpoint.last.raw]).toEqual(["end_turn", expect.stringContaining("Fix it")]);
});

test.each([
  ["allow_once", 2, true],
  ["allow_always", 1, true],
  ["reject_once", 2, false],
  ["something else", 2, false],
])("with the answer %s, a command that is called twice is asked about %d times", async (option, count, runs) => {
  const script = [shell("touch made"), shell("touch made"), DONE];
  const { here, editor, id } = await setUp(script, { answer: choose(option) });
  await editor.prompt(id);
  expect([editor.questions.length, here.work.has("made")]).toEqual([count, runs]);
  expect(editor.questions[0].toolCall).toMatchObject({
    title: "touch made",
    toolCallId: editor.of("tool_call")[0].toolCallId,
  });
  expect(editor.of("tool_call_update").at(-1).status).toBe(runs ? "completed" : "failed");
});

test("plan mode denies an edit, and review mode asks with its diff", async () => {
  const { here, editor, id, modes } = await setUp([EDIT, DONE, EDIT, DONE], { answer: choose("allow_once") });
  const setMode = (modeId) => editor.agent.request(session.setMode, { sessionId: id, modeId });
  expect([modes.currentModeId, modes.availableModes.length]).toEqual(["ask", 5]);
  await expect(setMode("reckless")).rejects.toThrow("reckless");
  await setMode("plan");
  await editor.prompt(id);
  expect([editor.questions, here.work.text("a.txt")]).toEqual([[], "one\ntwo\n"]);
  await setMode("review");
  await editor.prompt(id);
  expect(editor.questions[0].toolCall.content[1]).toMatchObject({ type: "diff", newText: "one\n2" });
  expect(here.work.text("a.txt")).toBe("one\n2\n");
});

test.each([
  ["text streams", { text: "Wait", stall: true }, ({ of }) => of("agent_message_chunk").length > 0],
  ["a command runs", shell("echo begun; sleep 100"), ({ of }) => of("tool_call_update").some(({ content }) => content)],
])("a turn can be cancelled while %s, and the session goes on", async (_, reply, hasBegun) => {
  const { editor, id } = await setUp([reply, DONE], { answer: choose("allow_once") });
  const turn = editor.prompt(id);
  await expect.poll(() => hasBegun(editor), POLL_OPTIONS).toBe(true);
  await editor.agent.notify(session.cancel, { sessionId: id });
  expect([await turn, await editor.prompt(id)]).toEqual(["cancelled", "end_turn"]);
});

test("cancelling withdraws an open question, and a late yes runs nothing", async () => {
  let withdrawn = false;
  const answer = async ({ signal }) => {
    await new Promise((resolve) => signal.addEventListener("abort", resolve));
    withdrawn = true;
    return choose("allow_once")();
  };
  const { here, editor, id } = await setUp([shell("touch made"), DONE], { answer });
  const turn = editor.prompt(id);
  await expect.poll(() => editor.questions, POLL_OPTIONS).toHaveLength(1);
  await editor.agent.notify(session.cancel, { sessionId: id });
  expect([await turn, await editor.prompt(id)]).toEqual(["cancelled", "end_turn"]);
  expect([withdrawn, here.work.has("made")]).toEqual([true, false]);
});

test("a limit has its own stop reason, and a failure has a full error message", async () => {
  const script = [call("list_files", {}), { text: "Cut", finish: "length" }, refuse(402, "Insufficient balance")];
  const { editor, id } = await setUp(script, { args: ["--max-steps", "1"] });
  expect([await editor.prompt(id), await editor.prompt(id)]).toEqual(["max_turn_requests", "max_tokens"]);
  await expect(editor.prompt(id)).rejects.toThrow(/out of credit.*Insufficient balance/s);
});

test.each([
  ["notice", { session: { notices: {} } }],
  ["agent_thought_chunk", {}],
])("warnings and retries arrive as %s, and a retry starts a new message", async (kind, capabilities) => {
  const chunk = JSON.stringify({ choices: [{ index: 0, delta: { content: "Half" } }] });
  const broken = {
    raw: (response) => response.writeHead(200, { "content-type": "text/event-stream" }).end(`data: ${chunk}\n\n`),
  };
  const { editor, id } = await setUp([broken, DONE], { capabilities, files: { ".reins/config.toml": "[context]" } });
  await editor.prompt(id);
  expect(editor.of(kind).map(({ title, content }) => title ?? content.text)).toEqual([
    expect.stringContaining("trust"),
    expect.stringMatching(/^retry/),
  ]);
  expect(new Set(editor.of("agent_message_chunk").map(({ messageId }) => messageId)).size).toBe(2);
});

test("only a session's whole id finds it", async () => {
  const { editor, id } = await setUp([DONE, DONE]);
  await editor.prompt(id);
  for (const wrong of ["unknown", "", id.slice(0, 4)])
    await expect(editor.load(wrong)).rejects.toMatchObject({ code: -32002 });
  await expect(editor.prompt("unknown")).rejects.toMatchObject({ code: -32002 });
  await editor.load(id);
  expect(await editor.prompt(id)).toBe("end_turn");
});

test("the editor's MCP servers add their tools", async () => {
  const { endpoint, editor } = await setUp([DONE]);
  const args = [`${import.meta.dirname}/../features/mcp/tiny-server.mjs`];
  const { sessionId } = await editor.create({
    mcpServers: [{ name: "tiny", command: process.execPath, args, env: [] }],
  });
  await editor.prompt(sessionId);
  expect(endpoint.last.raw).toContain("mcp__tiny__");
});

test("skills are offered as commands, and what a plugin logs stays out of the protocol", async () => {
  const here = place(await serve([]), { ".agents/skills/cut/SKILL.md": "---\ndescription: Cut it\n---\n" });
  here.home.write(".reins/tools/loud.mjs", 'export const register = () => console.log("marmalade");');
  const editor = await editorIn(here);
  await editor.create();
  await expect
    .poll(() => editor.of("available_commands_update")[0]?.availableCommands, POLL_OPTIONS)
    .toContainEqual({ name: "cut", description: "Cut it" });
  const { stdout, stderr } = await editor.leave();
  expect([stdout.includes("marmalade"), stderr]).toEqual([false, "marmalade\n"]);
});

const valuesOf = ({ configOptions }) => configOptions.map(({ currentValue }) => currentValue);

test("what is chosen before the first message holds, also for an editor that starts Reins anew", async () => {
  const { endpoint, here, editor, id } = await setUp([EDIT, DONE]);
  const set = (configId, value) => editor.agent.request(session.setConfigOption, { sessionId: id, configId, value });
  await editor.agent.request(session.setMode, { sessionId: id, modeId: "plan" });
  await set("model", "test-small");
  expect(valuesOf(await set("effort", "high"))).toEqual(["plan", "test-small", "high"]);
  await expect(set("colour", "red")).rejects.toMatchObject({ code: -32602 });
  await editor.leave();

  const later = await editorIn(here, { args: ["--mode", "full"] });
  expect(valuesOf(await later.load(id))).toEqual(["plan", "test-small", "high"]);
  await later.prompt(id);
  expect(endpoint.last.body).toMatchObject({ model: "test-small", reasoning_effort: "high" });
  expect(here.work.text("a.txt")).toBe("one\ntwo\n");
});

test("the models of the endpoint are offered, and the named endpoints", async () => {
  const other = await serve([DONE], { key: "" });
  const here = place(await serve([]));
  here.home.write(".reins/config.toml", `[endpoints.local]\nbase_url = "${other.url}"\nmodel = "near"`);
  const editor = await editorIn(here);
  const created = await editor.create();
  const models = () => (editor.of("config_option_update").at(-1) ?? created).configOptions[1].options;
  await expect
    .poll(() => models().map(({ value }) => value), POLL_OPTIONS)
    .toEqual([MODEL, "near@local", "test-small"]);
  const { sessionId } = created;
  await editor.agent.request(session.setConfigOption, { sessionId, configId: "model", value: "near@local" });
  await editor.prompt(sessionId);
  expect(other.last.body.model).toBe("near");
});

test("without an endpoint a login is required, and the terminal method sets one up", async () => {
  const endpoint = await serve(({ tools, messages }) =>
    tools?.length === 1 && messages.at(-1).role !== "tool" ? call(tools[0].function.name, {}) : DONE,
  );
  const here = place();
  const editor = await editorIn(here, { capabilities: { auth: { terminal: true } } });
  const authenticate = () => editor.agent.request(methods.agent.authenticate, { methodId: "settings" });
  expect((await editorIn(here)).authMethods.map(({ id }) => id)).toEqual(["settings"]);
  await expect(editor.create()).rejects.toMatchObject({ code: -32000 });
  await expect(authenticate()).rejects.toMatchObject({ code: -32000 });

  const args = ["acp", ...editor.authMethods[0].args];
  const abandoned = show(here, { args });
  await abandoned.until("DeepSeek");
  abandoned.type(ESC);
  expect(await abandoned.exited).toBe(1);
  const terminal = show(here, { args });
  await terminal.until("DeepSeek");
  await terminal.press("\r");
  await terminal.until("Base URL");
  await terminal.say(endpoint.url);
  await terminal.until("API key for");
  await terminal.say(KEY);
  await terminal.until("test-small");
  terminal.type("\r");
  expect(await terminal.exited).toBe(0);
  await authenticate();
  expect(await editor.prompt((await editor.create()).sessionId)).toBe("end_turn");
});

test("a key that is refused asks for a login", async () => {
  const { editor, id } = await setUp([refuse(401, "Invalid API key")]);
  await expect(editor.prompt(id)).rejects.toMatchObject({ code: -32000 });
});

test("sessions are listed by folder and in pages, closed, and resumed with no replay", async () => {
  const { endpoint, here, editor, id } = await setUp([DONE, DONE, DONE]);
  const list = (params) => editor.agent.request(session.list, params);
  await editor.prompt(id, "First words");
  await editor.prompt((await editor.create({ cwd: here.work.path("sub") })).sessionId, "Elsewhere");
  expect((await list({ cwd: here.work.root })).sessions).toMatchObject([{ sessionId: id, title: "First words" }]);
  expect((await list({})).sessions.map(({ cwd }) => cwd)).toEqual([here.work.path("sub"), here.work.root]);
  expect(editor.of("session_info_update")[0].title).toBe("First words");

  const [log] = readdirSync(here.home.root, { recursive: true }).filter((path) => path.endsWith(`${id}.jsonl`));
  for (let i = 0; i < 120; i++) here.home.write(log.replace(id, String(i).padStart(12, "0")), here.home.text(log));
  const first = await list({ cwd: here.work.root });
  const second = await list({ cwd: here.work.root, cursor: first.nextCursor });
  expect(new Set([...first.sessions, ...second.sessions].map(({ sessionId }) => sessionId)).size).toBe(121);
  expect([second.sessions.length, second.nextCursor]).toEqual([21, undefined]);
  await expect(list({ cursor: "nonsense" })).rejects.toMatchObject({ code: -32602 });

  await editor.agent.request(session.close, { sessionId: id });
  await expect(editor.prompt(id)).rejects.toMatchObject({ code: -32002 });
  await editor.agent.request(session.resume, {
    sessionId: id,
    cwd: here.work.root,
    additionalDirectories: [here.home.root],
  });
  await editor.prompt(id);
  expect(editor.of("user_message_chunk")).toEqual([]);
  for (const words of ["First words", `workspace too: ${here.home.root}`]) expect(endpoint.last.raw).toContain(words);
});

const REFUSAL = JSON.stringify({ choices: [{ index: 0, delta: { refusal: "I cannot." }, finish_reason: "stop" }] });

test.each([
  ["a content filter", { text: "Well", finish: "content_filter" }],
  ["the model", { raw: (response) => response.writeHead(200).end(`data: ${REFUSAL}\n\ndata: [DONE]\n\n`) }],
])("a refusal by %s has its stop reason, and the prompt is not sent again", async (_, answer) => {
  const { endpoint, editor, id } = await setUp((body) => (JSON.stringify(body).includes("TABOO") ? answer : DONE));
  expect([await editor.prompt(id, "TABOO"), await editor.prompt(id)]).toEqual(["refusal", "end_turn"]);
  expect(endpoint.last.raw).not.toContain("TABOO");
});

test("one answer can cover the later commands of a reply", async () => {
  const both = { calls: [...shell("touch one").calls, ...shell("touch two").calls] };
  const { here, editor, id } = await setUp([both, DONE], { answer: choose("allow_all") });
  await editor.prompt(id);
  expect([editor.questions.length, here.work.has("two")]).toEqual([1, true]);
  expect(editor.questions[0].toolCall.content[0].content.text).toContain("touch two");
});

test("slash commands run, a user's own win, and new ones are announced", async () => {
  const files = { ".claude/commands/compact.md": "---\nargument-hint: [what]\n---\nSqueeze $1: !`echo SEEN`" };
  const script = [DONE, call("write_file", { path: ".agents/commands/fresh.md", content: "New" }), DONE];
  const { endpoint, here, editor, id } = await setUp(script, { files, answer: choose("allow_once") });
  const offered = () => editor.of("available_commands_update").at(-1).availableCommands;
  await editor.prompt(id, "/compact this");
  expect([endpoint.last.raw.includes("Squeeze this: SEEN"), editor.questions.length]).toEqual([true, 1]);
  expect(offered().filter(({ name }) => name === "compact")).toMatchObject([{ input: { hint: "[what]" } }]);
  await editor.prompt(id);
  await editor.prompt(id, "/context");
  expect(editor.textOf("agent_message_chunk").at(-1)).toContain(".agents/commands/fresh.md");
  expect(offered().map(({ name }) => name)).toEqual(expect.arrayContaining(["fresh", "undo", "init"]));
  await editor.prompt(id, "/undo");
  expect([here.work.has(".agents/commands/fresh.md"), endpoint.requests.length]).toEqual([false, 3]);
});
