import { describe, expect, test } from "vitest";
import { call, DONE, KEY, refuse, serve, shell } from "../support/endpoint.ts";
import { eventsIn, place } from "../support/program.ts";

const saying = (words) => expect.stringContaining(words);

test.each([
  [{}, { code: 0, stdout: "test-model\ntest-small\n" }],
  [{ models: [] }, { code: 0, stdout: "", stderr: saying("lists no models") }],
  [{ key: "another" }, { code: 1, stdout: "", stderr: saying("The key was refused") }],
])("models needs no chosen model, at an endpoint with %j", async (options, expected) => {
  expect(await place(await serve([], options)).run(["models"], { env: { REINS_MODEL: undefined } })).toMatchObject(
    expected,
  );
});

test("sessions lists this workspace's conversations, newest first, by ids that --resume takes", async () => {
  const endpoint = await serve(() => DONE);
  const { run } = place(endpoint);
  await run(["-p", "first"]);
  await run(["-p", "第二\n个"]);
  const { stdout } = await run(["sessions"]);
  const [, id] = /^\w+ {2}[\d: -]+ {2}第二 个\n(\w+) .* first\n$/.exec(stdout);
  await run(["-p", "more", "--resume", id.slice(0, 8)]);
  expect(endpoint.last.body.messages[1].content).toContain("first");
  expect(await run(["sessions", "-w", "other"])).toEqual({
    code: 0,
    stdout: "",
    stderr: saying("no stored conversation"),
  });
});

test("undo and redo need no endpoint, and give 1 when there is nothing to do", async () => {
  const { run, work } = place(await serve([call("write_file", { path: "a.txt", content: "new" }), DONE]));
  await run(["-p", "go"]);
  const seen = [];
  for (const command of ["undo", "redo", "redo"])
    seen.push((await run([command], { env: { REINS_BASE_URL: undefined } })).code, work.has("a.txt"));
  expect(seen).toEqual([0, false, 0, true, 1, true]);
});

describe("trust", () => {
  test("says when there is nothing to trust", async () => {
    expect(await place().run(["trust"])).toMatchObject({ code: 0, stdout: saying("no plugins") });
  });

  test("a folder's plugin and endpoint are ignored with a notice until it is given", async () => {
    const mine = await serve([{ text: "Mine." }]);
    const theirs = await serve([{ text: "Theirs." }], { key: null });
    const { run, home, work } = place(undefined, {
      ".env": `REINS_BASE_URL=${theirs.url}`,
      ".reins/tools/mark.mjs":
        'import fs from "node:fs"; export const register = () => fs.writeFileSync("loaded", "");',
    });
    home.write(".reins/.env", `REINS_BASE_URL=${mine.url}\nREINS_API_KEY=${KEY}\nREINS_MODEL=m`);
    expect(await run(["-p", "go"])).toMatchObject({ stdout: "Mine.\n", stderr: saying("Run reins trust") });
    expect((await run(["trust"])).stdout).toContain(`  .reins/tools/mark.mjs\n  ${work.path(".env")} → ${theirs.url}`);
    expect(work.has("loaded")).toBe(false);
    expect((await run(["-p", "go"])).stdout).toBe("Theirs.\n");
    expect([work.has("loaded"), theirs.last.headers.authorization]).toEqual([true, undefined]);
  });
});

describe("workflow", () => {
  const PLAN = { text: "1. Look\n2. Fix" };

  test("plans without tools, stops at a step that fails, and -c continues from there", async () => {
    const endpoint = await serve([PLAN, { text: "Looked." }, refuse(402, "No balance"), { text: "Mended." }]);
    const { run } = place(endpoint);
    expect(await run(["workflow", "fix it"])).toEqual({
      code: 1,
      stdout: "Looked.\n",
      stderr: saying("Step 2 of 2: Fix"),
    });
    expect(endpoint.requests.map(({ body }) => "tools" in body)).toEqual([false, true, true]);
    expect(await run(["workflow", "-c"])).toMatchObject({ code: 0, stdout: "Mended.\n" });
    expect(await run(["workflow", "-c"])).toMatchObject({ code: 2, stderr: saying("no unfinished workflow") });
  });

  test("prints only events with --json", async () => {
    const events = eventsIn(
      (await place(await serve([PLAN, DONE, DONE])).run(["workflow", "fix it", "--json"])).stdout,
    );
    expect([events[0].type, events.filter(({ type }) => type === "ended").length]).toEqual(["session", 3]);
  });

  test("asks before a command with --plain", async () => {
    const { run, work } = place(await serve([PLAN, shell("touch made"), DONE, DONE]));
    expect((await run(["workflow", "fix it", "--plain"], { input: "y\n" })).stdout).toContain("Run this command?");
    expect(work.has("made")).toBe(true);
  });
});

describe("demo", () => {
  test("saves what the program really printed, whatever the user's endpoint, mode and rules", async () => {
    const endpoint = await serve([]);
    const { run, work, home } = place(endpoint);
    home.write(".reins/config.toml", 'permissions = { mode = "plan", allow = ["node"] }');
    const { code, stdout, stderr } = await run(["demo", "--plain", "-w", "out"], { input: "y\n" });
    expect([code, endpoint.requests]).toEqual([0, []]);
    expect(work.text("out/result.txt")).toMatch(/^It is .*\d:\d\d/);
    expect(stdout).toContain("Run this command?");
    expect(stdout).toContain(`\`\`\`\n${work.text("out/result.txt")}\`\`\``);
    expect(stderr).toContain("Receipt  ✓ passed: node --test (passed 1)");
    expect(stderr).toMatch(/^Demo: the model is scripted/);
    expect(stderr).toContain(`files are in ${work.path("out")}`);
  });

  test("works in a temporary folder, and invents no result after a no", async () => {
    const { run, work, home } = place();
    const { code, stdout, stderr } = await run(["demo", "--lang", "zh"], { env: { TMPDIR: home.root } });
    const [, folder] = /演示生成的文件在 (.*)/.exec(stderr);
    expect([code, stdout]).toEqual([0, saying("不会编造")]);
    expect([home.has(`${folder}/clock.mjs`), home.has(`${folder}/result.txt`), work.has("clock.mjs")]).toEqual([
      true,
      false,
      false,
    ]);
  });
});
