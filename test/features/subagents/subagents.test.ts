import { execFileSync } from "node:child_process";
import { readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { runReview } from "../../../src/features/changes/code-review.ts";
import { toOtlp } from "../../../src/features/trace/otlp.ts";
import { takeBack } from "../../../src/features/undo/actions.ts";
import { Spending } from "../../../src/session/spending.ts";
import { toMarkdown } from "../../../src/views/markdown.ts";
import { rowLine } from "../../../src/views/row-summary.ts";
import { Trace } from "../../../src/views/trace.ts";
import { bench, cast, delegate, read, textOf, together, write, YES } from "../../support/bench.ts";
import { call, DONE, refuse, shell } from "../../support/endpoint.ts";
import { site } from "../../support/site.ts";

const toolsOf = ({ body }) => body.tools.map((tool) => tool.function.name);
const usage = { prompt_tokens: 100, completion_tokens: 10 };

test("only a subagent's answer returns, while its steps nest in the trace and count in the totals", async () => {
  const script = cast({
    Go: [{ ...together(delegate("LOOK-A"), delegate("LOOK-B")), usage }, DONE],
    "LOOK-A": [{ ...read("a.txt"), usage }, { text: "Found A." }],
    "LOOK-B": [{ ...read("b.txt"), usage }, { text: "Found B." }],
  });
  const { say, endpoint, conversation, events } = await bench(script, { files: { "a.txt": "BULK", "b.txt": "BULK" } });
  await say();
  expect([endpoint.results, endpoint.last.raw.includes("BULK")]).toEqual([["Found A.", "Found B."], false]);
  const trace = Trace.of(conversation.read());
  const lines = trace.rows.map((row) => rowLine(row, "en"));
  expect(lines.join("\n")).toMatch(
    /delegate .*LOOK-A.*\n( {2}#\d .*\n){3}.*delegate .*LOOK-B.*\n( {2}#\d .*\n){3}✓ {2}2 model/,
  );
  expect(Trace.of(events).rows.map((row) => rowLine(row, "en"))).toEqual(lines);
  const { spans } = toOtlp(trace, "id", "1").resourceSpans[0].scopeSpans[0];
  const parentOf = (name) =>
    spans.find(({ spanId }) => spanId === spans.find((span) => span.name === name).parentSpanId);
  expect(parentOf("execute_tool read_file").name).toBe("execute_tool delegate");
  const spending = new Spending();
  for (const event of events) spending.apply(event);
  expect([trace.rows.at(-1).totals.input, spending.input]).toEqual([300, 300]);
  expect(toMarkdown(events, "t", "en")).toMatch(/explore · LOOK-A\n\n> \*\*read_file\*\* a.txt\n> \n> Found A/);
});

test("four explorers run at once and the fifth waits, while a worker runs alone", async () => {
  let open = 0;
  const seen = [];
  const tasks = [..."12345"].map((n) => delegate(`LOOK ${n}`));
  const { say } = await bench(async (body, n) => {
    if (n === 0) return together(...tasks, delegate("WORK", "work"), delegate("LOOK 6"));
    if (textOf({ body }).includes("Go.")) return DONE;
    seen.push([body.messages.at(-1).content, ++open]);
    while (seen.length < 4) await sleep(5);
    await sleep(50);
    open--;
    return DONE;
  });
  await say();
  expect(Math.max(...seen.map(([, n]) => n))).toBe(4);
  expect(seen.slice(5)).toEqual([
    ["WORK", 1],
    ["LOOK 6", 1],
  ]);
});

test("an explorer only reads, subagents cannot delegate, and a worker's changes are undone with the turn", async () => {
  const script = cast({
    Go: [together(delegate("LOOK"), delegate("WORK", "work")), DONE],
    LOOK: [write("no.txt", "x"), DONE],
    WORK: [together(write("a.txt", "x"), shell("touch b.txt")), DONE],
  });
  const { say, endpoint, work, conversation, asked } = await bench(script, { approve: YES });
  await say();
  expect(toolsOf(endpoint.requests[1])).toEqual(["read_file", "list_files", "search", "web_fetch"]);
  expect(toolsOf(endpoint.requests[3])).not.toContain("delegate");
  expect(asked.map(({ asker }) => asker)).toMatchObject([{ agent: "work", task: "WORK" }]);
  expect(endpoint.results[1]).toBe("All done.\n[It changed a.txt, b.txt.]");
  await takeBack(conversation);
  expect(["no.txt", "a.txt", "b.txt"].filter(work.has)).toEqual([]);
});

test("a worker is held to its parent's mode", async () => {
  const script = cast({ Go: [delegate("WORK", "work"), DONE], WORK: [write("a.txt", "x"), DONE] });
  const { say, work } = await bench(script, { mode: "plan" });
  await say();
  expect(work.has("a.txt")).toBe(false);
});

test("explorers ask one at a time, and one answer settles the same question for the next", async () => {
  const web = await site((_, response) => response.end("page"));
  const script = cast({
    Go: [together(delegate("LOOK 1"), delegate("LOOK 2")), DONE],
    LOOK: [call("web_fetch", { url: web.url }), DONE],
  });
  const { say, asked } = await bench(script, { approve: () => sleep(100).then(YES) });
  await say();
  expect([asked.length, web.hits.length]).toEqual([1, 2]);
});

test("the parent continues after a subagent fails or runs out of steps", async () => {
  const { say, endpoint } = await bench(
    (body, n) => {
      if (textOf({ body }).includes("Go.")) return n === 0 ? together(delegate("BREAK"), delegate("LOOP")) : DONE;
      if (textOf({ body }).includes("BREAK")) return refuse(400, "Out of order");
      return body.tools ? read(`${n}.txt`) : { text: "Half of it." };
    },
    { maxSteps: 3 },
  );
  expect((await say()).reason).toBe("done");
  expect(endpoint.results).toEqual([
    expect.stringMatching(/^failed.*Out of order/s),
    expect.stringMatching(/^failed.*steps.*Half of it/s),
  ]);
});

test("an interrupt stops them all", async () => {
  const tasks = [..."12345"].map((n) => delegate(`LOOK ${n}`));
  const it = await bench((_, n) => {
    if (n === 4) it.conversation.interrupt();
    return n === 0 ? together(...tasks) : { stall: true };
  });
  expect((await it.say()).reason).toBe("interrupted");
  expect(it.statuses()).toEqual(Array(5).fill("cancelled"));
});

test("a log that is cut anywhere inside a subagent resumes", async () => {
  const script = cast({
    Again: [DONE, DONE, DONE],
    Go: [delegate("WORK", "work"), DONE],
    WORK: [write("a.txt", "x"), DONE],
  });
  const { say, conversation, workspace, fileOf, start } = await bench(script);
  await say();
  await workspace.close();
  const path = fileOf(conversation.id);
  const lines = readFileSync(path, "utf8").split("\n");
  for (const [i, line] of lines.entries()) {
    if (!line.startsWith('{"type":"child"')) continue;
    writeFileSync(path, `${lines.slice(0, i + 1).join("\n")}\n`);
    const later = await start({ open: { id: conversation.id } });
    expect((await later.say("Again")).reason).toBe("done");
    expect(Trace.of(later.conversation.read()).allOpen).toEqual([]);
    await later.workspace.close();
  }
});

test.each([
  ["---\nname: scout\ndescription: Finds things\ntools: Read, Grep, WebSearch\nmodel: test-small\n---\nBe a SCOUT."],
  [
    "\ufeff---\r\nName: Scout \r\nDescription: Finds things: all\r\ntools:\r\n  - read_file\r\n  - grep\r\n  - WebSearch\r\nmodel: 'test-small'\r\n---\r\nBe a SCOUT.\r\n",
  ],
])("a user's own subagent has its prompt, tools and model", async (definition) => {
  const files = {
    ".claude/agents/team/scout.md": definition,
    ".claude/agents/empty.md": "",
    ".claude/agents/README.md": "Ours.",
  };
  const script = cast({ Go: [call("Task", { subagent_type: "SCOUT", prompt: "LOOK" }), DONE], LOOK: [DONE] });
  const { say, endpoint, warnings } = await bench(script, { files });
  await say();
  const [parent, child] = endpoint.requests;
  expect(parent.raw).toMatch(/- scout: Finds things/i);
  expect([child.body.model, toolsOf(child)]).toEqual(["test-small", ["read_file", "search"]]);
  expect(child.body.messages[0].content).toMatch(/^Be a SCOUT\./);
  expect(warnings).toEqual([
    expect.stringMatching(/empty\.md is skipped/),
    expect.stringMatching(/without.*WebSearch/),
  ]);
});

test("a subagent in a linked folder is found once, even if a link forms a cycle", async () => {
  const files = { "shared/scout.md": "Be a scout.", ".claude/agents/README.md": "Ours." };
  const { say, work, endpoint, warnings } = await bench([DONE], { files });
  symlinkSync(work.path("shared"), work.path(".claude/agents/team"), "junction");
  symlinkSync(work.path("shared"), work.path("shared/again"), "junction");
  await say();
  expect({ listed: endpoint.last.raw.match(/- scout:/g), warnings }).toEqual({ listed: ["- scout:"], warnings: [] });
});

test("a user's tool keeps the name delegate", async () => {
  const { say, addTool, endpoint } = await bench([call("delegate", {}), DONE]);
  addTool("delegate", () => "mine", { readOnly: true });
  await say();
  expect(endpoint.results).toEqual(["mine"]);
});

test("a review gets the changes but no secret file, only reads, and its findings are the turn's answer", async () => {
  const files = { "a.txt": "old\n", ".env": "A=1\n" };
  const { conversation, work, endpoint, say, warnings } = await bench([{ text: "One bug." }, DONE, DONE], { files });
  const git = (line) =>
    execFileSync("sh", ["-c", `git -c user.name=a -c user.email=a@example.com ${line}`], { cwd: work.root });
  git("init -qb main && git add -Af && git -c user.name=a -c user.email=a@example.com commit -qm first");
  await expect(runReview(conversation, "", "en")).rejects.toThrow("no uncommitted changes");
  await expect(runReview(conversation, "--output=x", "en")).rejects.toThrow("no branch or commit named");
  work.write("a.txt", "new\n");
  work.write("b.txt", "fresh\n");
  work.write(".env", "HIDDEN=2\n");
  expect((await runReview(conversation, "", "en")).answer).toBe("One bug.");
  expect(textOf(endpoint.last)).toMatch(/-old\n\+new.*b\.txt/s);
  expect([endpoint.last.raw.includes("HIDDEN"), toolsOf(endpoint.last).includes("edit_file")]).toEqual([false, false]);
  expect(warnings.join()).toContain(".env");
  await say("Fix it.");
  expect(textOf(endpoint.last)).toMatch(/\/review\nOne bug\.\nFix it\.$/);
  git("checkout -qb topic");
  git("commit -qm second a.txt");
  git("checkout -q main");
  await runReview(conversation, "topic", "en");
  expect(textOf(endpoint.last)).toContain("+new");
});
