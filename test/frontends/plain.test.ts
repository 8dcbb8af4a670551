import { expect, test, vi } from "vitest";
import { call, DONE, refuse, serve, shell } from "../support/endpoint.ts";
import { place } from "../support/program.ts";

const until = (check) => vi.waitUntil(check, { timeout: 30_000 });
const messagesOf = (endpoint) =>
  endpoint.last.body.messages.filter(({ role }) => role === "user").map(({ content }) => content);

test("each line is a message, a failed turn does not end the session, and quit exits", async () => {
  const endpoint = await serve([{ text: "First." }, refuse(402, "No balance"), { text: "Third." }]);
  const input = "one @a.txt\r\n\r\ntwo\nthree\nQuit\nfour\n";
  const { code, stdout, stderr } = await place(endpoint, { "a.txt": "attached" }).run(["--plain"], { input });
  expect([code, endpoint.requests.length]).toEqual([0, 3]);
  expect(stdout).toMatch(/\nFirst\.\nThird\.\n$/);
  expect(stderr).toMatch(/\[TRACE\].*No balance/s);
  expect(messagesOf(endpoint)[0]).toContain("attached");
});

test.each([
  ["y\n", /^hi$/],
  ["ｙ\n", /^hi$/],
  ["yes, but later\n", /^denied: the user said no: yes, but later/],
  ["n，先别运行，谢谢\n", /^denied: the user said no: 先别运行，谢谢$/],
  ["no-op it instead\n", /said no: no-op it instead$/],
  ["exit\nmore\n", /^denied: the user said no\./],
  ["", /^denied: the user said no\./],
])("the answer %j gives %s", async (answer, result) => {
  const endpoint = await serve([shell("echo hi"), DONE]);
  const { code, stdout } = await place(endpoint).run(["--plain", "go"], { input: answer });
  expect(stdout).toContain("Run this command?\necho hi\n");
  expect([code, endpoint.results]).toEqual([0, [expect.stringMatching(result)]]);
});

test("only a reply in plan mode is followed by how to carry out the plan", async () => {
  const endpoint = await serve([{ text: "A plan." }, { text: "Carried out." }]);
  const { stdout } = await place(endpoint).run(["--plain"], { input: "/mode plan\nplan it\n/mode ask\nstart\n" });
  expect(stdout).toMatch(/A plan\.\nTo carry out the plan.*\nask: .*\nCarried out\.\n$/);
});

test("always saves a rule that a later run uses", async () => {
  const endpoint = await serve([shell("echo hi"), DONE, shell("echo hi"), DONE]);
  const { run } = place(endpoint);
  await run(["--plain"], { input: "go\na\n" });
  await run(["-p", "go"]);
  expect(endpoint.results).toEqual(["hi"]);
});

test("/undo takes the turn back, and no slash command goes to the model", async () => {
  const endpoint = await serve([call("edit_file", { path: "a.txt", old_text: "old", new_text: "new" }), DONE]);
  const { run, work } = place(endpoint, { "a.txt": "old\n" });
  const { stdout, stderr } = await run(["--plain"], { input: "/redo\ngo\n/help\n/undo\n" });
  expect(stdout).toMatch(/-old\n\+new\n.*\/rewind.*Undid "go"/s);
  expect(stderr).toMatch(/nothing to redo/);
  expect([work.text("a.txt"), endpoint.requests.length]).toEqual(["old\n", 2]);
});

test("SIGINT cancels a question, the next line is a message again, and SIGINT while idle exits", async () => {
  const endpoint = await serve([shell("touch made"), DONE]);
  const { start, work } = place(endpoint);
  const { child, seen, ended } = start(["--plain", "go"], { input: null });
  await until(() => seen.stdout.includes("Answer y"));
  child.kill("SIGINT");
  await until(() => seen.stderr.includes("Interrupted."));
  child.stdin.write("y\n/help\n");
  await until(() => seen.stdout.includes("/rewind"));
  child.kill("SIGINT");
  expect([(await ended).code, work.has("made"), messagesOf(endpoint).at(-1)]).toEqual([130, false, "y"]);
});

test("/undo conversation leaves the files", async () => {
  const endpoint = await serve([call("write_file", { path: "a.txt", content: "new\n" }), DONE]);
  const { run, work } = place(endpoint);
  const { stdout } = await run(["--plain"], { input: "go\n/undo conversation\n" });
  expect(stdout).toContain('Removed "go" from the conversation');
  expect([work.text("a.txt"), endpoint.requests.length]).toEqual(["new\n", 2]);
});
