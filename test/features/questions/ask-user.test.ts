import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { editorIn } from "../../frontends/editor.ts";
import { DOWN, ESC, lastMessage, open } from "../../frontends/tui/screen.ts";
import { call, DONE, serve } from "../../support/endpoint.ts";
import { place } from "../../support/program.ts";

const STORE = call("ask_user", { question: "Which store?", options: ["Memory", "Disk"] });
const toolsOf = (endpoint) => endpoint.last.body.tools.map((tool) => tool.function.name);

async function inPlain(question, typed) {
  const endpoint = await serve([question, DONE]);
  await place(endpoint).run(["--plain"], { input: `Go.\n${typed}` });
  return endpoint;
}

test.each([
  ["a number", STORE, "2\n", "Disk"],
  ["free text", STORE, "用 Redis\n", "用 Redis"],
  ["the last choice and a number", STORE, "3\n8080\n", "8080"],
  ["text, if there are no options", call("ask_user", { question: "Port?" }), "8080\n", "8080"],
  ["several", call("ask_user", { question: "?", options: ["a", "b"], multiple: true }), "1 3\nc\n", "a; c"],
])("--plain takes %s as the answer", async (_, question, typed, answer) => {
  expect(lastMessage(await inPlain(question, typed))).toBe(`The user answered: ${answer}`);
});

test("Claude Code's form is accepted, and the prompt with this tool stays under 6,000 bytes", async () => {
  const options = [{ label: "A", description: "fast" }, { label: "B" }];
  const questions = [
    { question: "First?", header: "One", options, multiSelect: false },
    { question: "Second?", header: "Two", options, multiSelect: true },
  ];
  const endpoint = await inPlain(call("AskUserQuestion", { questions }), "2\n1-2\n");
  expect(lastMessage(endpoint)).toBe("First?\nThe user answered: B\nSecond?\nThe user answered: A: fast; B");
  const { messages, tools } = endpoint.last.body;
  expect(toolsOf(endpoint)).toContain("ask_user");
  expect(Buffer.byteLength(messages[0].content + JSON.stringify(tools))).toBeLessThan(6000);
});

test("-p does not offer the tool", async () => {
  const endpoint = await serve([STORE, DONE]);
  await place(endpoint).run(["-p", "Go."]);
  expect(toolsOf(endpoint)).not.toContain("ask_user");
  expect(lastMessage(endpoint)).toContain("there is no tool");
});

test("an editor with forms is asked", async () => {
  const endpoint = await serve([STORE, DONE]);
  const fillForm = () => ({ action: "accept", content: { answer: "1" } });
  const editor = await editorIn(place(endpoint), { fillForm, capabilities: { elicitation: { form: {} } } });
  await editor.prompt((await editor.create()).sessionId);
  expect(lastMessage(endpoint)).toBe("The user answered: Disk");
});

test("the screen keeps the question and its answer in the chat, and Esc declines", async () => {
  const { ui, endpoint } = await open([STORE, call("ask_user", { question: "Which port?" }), DONE]);
  await ui.say("Go.");
  await ui.until(/Another answer.*Esc declines to answer/s);
  await sleep(500);
  await ui.press(DOWN, "\r");
  await ui.until(/› Disk.*Which port.*Esc declines to answer/s);
  await sleep(500);
  await ui.press(ESC);
  await ui.idle(DONE.text);
  expect(lastMessage(endpoint)).toContain("without an answer");
});
