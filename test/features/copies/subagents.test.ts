import { readdirSync } from "node:fs";
import { expect, test } from "vitest";
import { takeBack } from "../../../src/features/undo/actions.ts";
import { Copies } from "../../../src/snapshots/copies/copies.ts";
import { bench, cast, delegate, together, write, YES } from "../../support/bench.ts";
import { call, DONE, shell } from "../../support/endpoint.ts";
import { tempFolder } from "../../support/folder.ts";
import { fileOf, tiny } from "../mcp/support.ts";

const files = { "a.txt": "one\ntwo\nthree\nfour\nfive\n" };
const both = together(delegate("FIRST", "work"), delegate("SECOND", "work"));
const replace = (from, to) => `sed s/${from}/${to}/ a.txt > new && mv new a.txt`;

test("subagents that edit run at once, apart, and are merged in the order of their calls", async () => {
  // The first can only end after the second has made its change, which it must not see.
  const signal = tempFolder().path("second-done");
  const script = cast({
    FIRST: [shell(`until [ -e ${signal} ]; do sleep 0.02; done; ! grep FIVE a.txt && ${replace("one", "ONE")}`), DONE],
    SECOND: [shell(`${replace("five", "FIVE")}; touch second ${signal}`), DONE],
    Go: [both, DONE],
  });
  const { say, work, all, conversation, workspace } = await bench(script, { files, mode: "full" });
  await say();
  expect(work.text("a.txt")).toBe("ONE\ntwo\nthree\nfour\nFIVE\n");
  expect(all("changes").map(({ total }) => total)).toEqual([1, 2]);
  expect(new Copies(workspace.settings).list()).toEqual([]);
  await takeBack(conversation);
  expect([work.text("a.txt"), work.has("second")]).toEqual([files["a.txt"], false]);
});

test("a later subagent that conflicts is not merged, the model is told, and its copy stays", async () => {
  const script = cast({
    FIRST: [shell(replace("one", "1")), DONE],
    SECOND: [shell(`${replace("one", "I")}; touch second`), DONE],
    Go: [both, DONE],
  });
  const { say, work, all, workspace } = await bench(script, { files, mode: "full" });
  await say();
  expect([work.text("a.txt")[0], work.has("second")]).toEqual(["1", false]);
  expect(all("result")[1]).toMatchObject({ status: "failed", text: expect.stringMatching(/conflict.*a\.txt/) });
  expect(new Copies(workspace.settings).list().map(({ name }) => name)).toEqual(["work-2"]);
});

test("a local MCP server works on each subagent's copy, also by the original's path", async () => {
  const isApart = (other) => shell(`! ls ${other}.*`);
  const script = cast({
    FIRST: [call("mcp__s__write", { name: "one" }), isApart("two"), shell("ls one.absolute one.relative"), DONE],
    SECOND: [call("mcp__s__write", { name: "two" }), isApart("one"), DONE],
    Go: [both, DONE],
  });
  const { start, home, work } = await bench(script, { files, mode: "full" });
  home.write(".reins/mcp.json", fileOf({ s: tiny("writer", work.root) }));
  const { say, all, warnings, conversation } = await start({ mode: "full" });
  await say();
  const results = all("child").flatMap(({ event }) => (event.type === "result" ? event.status : []));
  expect([results, warnings, readdirSync(work.root).length]).toEqual([Array(5).fill("ok"), [], 5]);
  await takeBack(conversation);
  expect(readdirSync(work.root)).toEqual(["a.txt"]);
});

test("in a copy, a subagent is bound by its parent's mode, and asks in the workspace's paths", async () => {
  const script = cast({ FIRST: [write("b", "1"), DONE], SECOND: [write("c", "2"), DONE], Go: [both, DONE] });
  const { say, work, asked } = await bench(script, { files, mode: "review", approve: YES });
  await say();
  expect(asked.map(({ effect, verdict }) => [effect.path, verdict.reason]).sort()).toEqual([
    [work.path("b"), "reviewMode"],
    [work.path("c"), "reviewMode"],
  ]);
  expect(work.text("b") + work.text("c")).toBe("12");
});
