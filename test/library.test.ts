import { execFile } from "node:child_process";
import { join } from "node:path";
import { promisify } from "node:util";
import { expect, onTestFinished, test } from "vitest";
import { createAgent } from "../src/index.ts";
import { tempHome, textOf, write } from "./support/bench.ts";
import { call, DONE, KEY, MODEL, refuse, serve, shell } from "./support/endpoint.ts";
import { tempFolder } from "./support/folder.ts";

async function library(script, options = {}, files = {}) {
  tempHome();
  const work = tempFolder(files);
  const endpoint = await serve(script);
  const agent = await createAgent({
    workspace: work.root,
    baseUrl: endpoint.url,
    apiKey: KEY,
    model: MODEL,
    ...options,
  });
  onTestFinished(() => agent.close());
  return { agent, work, endpoint };
}

test("a registered tool is offered, checked and run", async () => {
  const { agent, endpoint } = await library([call("double", { n: "x" }), call("double", { n: 21 }), DONE]);
  const parameters = { type: "object", properties: { n: { type: "number" } } };
  const tool = { name: "double", description: "Doubles.", parameters, readOnly: true, handler: ({ n }) => [n * 2] };
  agent.tools.register(tool);
  expect(() => agent.tools.register(tool)).toThrow("is taken");
  expect(await agent.chat("Go.")).toBe("All done.");
  expect(endpoint.results).toEqual([expect.stringMatching(/^failed/), expect.stringMatching(/^\[\s*42\s*\]$/)]);
});

test.each([
  ["true", () => true, true],
  ["a promise of true", async () => true, true],
  ["something merely truthy", () => "no", false],
  ["an error", () => JSON.parse("{"), false],
  ["nobody", undefined, false],
])("approval by %s", async (_, approve, runs) => {
  const { agent, work } = await library([shell("touch made"), DONE], { approve });
  await agent.chat("Go.");
  expect(work.has("made")).toBe(runs);
});

test("a listener can neither change nor break the conversation, and can leave", async () => {
  const notices = [];
  const { agent, work } = await library([write("a", "a"), DONE, DONE], { onNotice: (text) => notices.push(text) });
  const leave = agent.subscribe((event) => {
    if (event.type !== "reply") return;
    event.calls.length = 0;
    throw new Error("oops");
  });
  await agent.chat("Go.");
  leave();
  await agent.chat("Go.");
  expect([work.has("a"), notices]).toEqual([true, ["Error: oops", "Error: oops"]]);
});

test("a turn that does not finish rejects, and the next one works", async () => {
  const { agent } = await library([refuse(401, "Invalid API key"), write("a", "a"), DONE], { maxSteps: 1 });
  await expect(agent.chat("Go.")).rejects.toThrow(/key/i);
  await expect(agent.chat("Go.")).rejects.toThrow("step limit");
  const turn = agent.chat("Go.");
  agent.interrupt();
  await expect(turn).rejects.toThrow("Interrupted");
  expect(await agent.chat("Go.")).toBe("All done.");
});

test("a workflow returns each step with its result", async () => {
  const { agent } = await library([{ text: "1. Dig\n2. Plant" }, { text: "Dug." }, { text: "Planted." }]);
  expect(await agent.workflow("Grow")).toEqual({
    goal: "Grow",
    steps: [
      { step: "Dig", result: "Dug." },
      { step: "Plant", result: "Planted." },
    ],
  });
});

test("an untrusted workspace's plugin is not loaded, and a wrong option is refused", async () => {
  const notices = [];
  const files = { ".reins/tools/a.mjs": "throw new Error('loaded')" };
  await library([], { onNotice: (text) => notices.push(text) }, files);
  expect(notices).toEqual([expect.stringContaining("trust")]);
  await expect(library([], { mode: "yolo" })).rejects.toThrow("yolo");
});

test("agents side by side share nothing, and closing one leaves the others", async () => {
  const names = ["ant", "bee", "cat"];
  const all = [];
  for (const name of names)
    all.push(await library([shell(`echo ${name} > who`), DONE, shell("cat who"), DONE], { mode: "full" }));
  all[0].agent.tools.register({ name: "only_mine", description: "Mine.", handler: () => "" });
  await Promise.all(all.map(({ agent }, i) => agent.chat(`I-am-${names[i]}`)));
  await all[0].agent.close();
  for (const [i, { agent, endpoint }] of [...all.entries()].slice(1)) {
    await agent.chat("Who?");
    expect(endpoint.results.at(-1)).toBe(names[i]);
    expect(textOf(endpoint.last).match(/I-am-\w+/g)).toEqual([`I-am-${names[i]}`]);
    expect(endpoint.last.raw).not.toContain("only_mine");
  }
});

test("the built library prints nothing, and lets the process end once it is closed", async () => {
  const home = tempFolder();
  const work = tempFolder({ "AGENTS.md": Buffer.from([0xc4, 0xe3]) });
  const endpoint = await serve([shell("echo noise; echo more >&2"), shell("sleep 500", { background: true }), DONE]);
  const script = `
    const { createAgent } = await import(${JSON.stringify(join(import.meta.dirname, "../dist/index.mjs"))});
    const agent = await createAgent({ mode: "full" });
    await agent.chat("Go.");
    await agent.close();`;
  const connection = { REINS_BASE_URL: endpoint.url, REINS_API_KEY: KEY, REINS_MODEL: MODEL };
  const printed = await promisify(execFile)(process.execPath, ["--input-type=module", "-e", script], {
    cwd: work.root,
    env: { PATH: process.env.PATH, HOME: home.root, ...connection },
    timeout: 50_000,
  });
  expect(printed).toEqual({ stdout: "", stderr: "" });
  expect(endpoint.results).toHaveLength(2);
});
