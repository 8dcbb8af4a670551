import { expect, test } from "vitest";
import { parseChoices } from "../../src/frontends/plain/answers.ts";
import { call, DONE, KEY, MODEL, serve, shell } from "../support/endpoint.ts";
import { place } from "../support/program.ts";
import { show } from "./tui/screen.ts";

const WRITE = call("write_file", { path: "a.txt", content: "new\n" });

async function converse(script, lines) {
  const endpoint = await serve(script);
  const here = place(endpoint);
  return { endpoint, work: here.work, ...(await here.run(["--plain"], { input: `${lines.join("\n")}\n` })) };
}

test.each([[["/mode plan"]], [["/mode", "1"]], [["/mode", "９", "/model", "PL"]], [["／mode", "plan"]]])(
  "%j switches to plan mode",
  async (lines) => {
    const { work, endpoint } = await converse([WRITE, DONE], [...lines, "Go"]);
    expect({ written: work.has("a.txt"), requests: endpoint.requests.length }).toEqual({ written: false, requests: 2 });
  },
);

test("/model lists the models, marks the current one, and takes a number", async () => {
  const { stdout, endpoint } = await converse([DONE], ["/model", "2", "Go"]);
  expect(stdout).toContain(`1. ${MODEL} · selected\n2. test-small\n`);
  expect(endpoint.last.body.model).toBe("test-small");
});

test("/model warns of a name that the endpoint does not list, and gives the closest", async () => {
  const { stdout, stderr } = await converse([], ["/model test-small", "/model test-smal"]);
  expect((stdout + stderr).match(/does not list.*/g)).toEqual([expect.stringMatching(/test-smal,.* is test-small\./)]);
});

test("/new and /resume move between conversations, and each reply is printed once", async () => {
  const script = [{ text: "Noted." }, DONE, { text: "Back again." }];
  const { stdout, endpoint } = await converse(script, ["marmalade", "/new", "tea", "/resume", "1", "More"]);
  expect(endpoint.requests.map(({ raw }) => raw.includes("marmalade"))).toEqual([true, false, true]);
  expect(stdout.match(/Noted|All done|Back again/g)).toEqual(["Noted", "All done", "Back again"]);
});

test("/rewind asks for the turn and then for what to take back", async () => {
  const { work, stdout } = await converse([WRITE, DONE, DONE], ["First", "Second", "/rewind", "1", "b"]);
  expect(stdout).toContain("Undo 2 turns?");
  expect(work.has("a.txt")).toBe(false);
});

test("a workflow's plan can be rewritten, one step a line", async () => {
  const script = [{ text: "1. Dig\n2. Plant" }, DONE, DONE];
  const { stderr } = await converse(script, ["/workflow Grow", "edit", "Weed", "Water", "", "accept"]);
  expect(stderr).toMatch(/Step 1 of 2: Weed.*Step 2 of 2: Water/s);
});

test("at a card, a slash command is not taken as the reason for a no, and e edits the command", async () => {
  const { stdout, endpoint } = await converse([shell("echo one"), DONE], ["Go", "/mode plan", "e", "echo two"]);
  expect(stdout).toContain("Answer this question before");
  expect(endpoint.results).toEqual([expect.stringContaining("two")]);
  expect(endpoint.last.raw).not.toContain("/mode plan");
});

test("at a terminal, the first run sets up an endpoint without showing the key, and ! runs a command", async () => {
  const endpoint = await serve(({ tools, messages }) =>
    tools?.length === 1 && messages.at(-1).role !== "tool" ? call(tools[0].function.name, {}) : DONE,
  );
  const terminal = show(place(), { args: ["--plain"], rows: 100 });
  const steps = [
    ["Type a number", "1"],
    ["Base URL", endpoint.url],
    [/API key for.*\n>/, `${KEY}x\x7f`],
    [`1. ${MODEL}`, "1"],
    ["One line is one message", "!echo SHA''RED"],
    ["with your next message", "Hello"],
  ];
  for (const [shown, typed] of steps) {
    await terminal.until(shown);
    terminal.type(`${typed}\r`);
  }
  await expect.poll(() => endpoint.last.raw, { timeout: 20_000 }).toContain("SHARED");
  expect(terminal.raw).not.toContain(KEY);
});

test.each([
  ["1 3-4", "acd"],
  ["４，１、1", "ad"],
  ["ALL", "abcd"],
  ["none", ""],
  ["0", undefined],
  ["2-9", undefined],
  ["3-2", undefined],
  ["1 b", undefined],
])("in a multiple choice, %s chooses %j", (typed, expected) => {
  const choices = [..."abcd"].map((value) => ({ label: value, value }));
  const chosen = parseChoices(typed, choices)?.map(({ value }) => value);
  expect(chosen?.join("")).toBe(expected);
});
