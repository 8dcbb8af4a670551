import { execFile, spawnSync } from "node:child_process";
import { promisify } from "node:util";
import { describe, expect, test, vi } from "vitest";
import { call, DONE, KEY, refuse, serve, shell } from "../support/endpoint.ts";
import { eventsIn, PROGRAM, place } from "../support/program.ts";
import { sandboxStarts } from "../support/sandbox.ts";

const until = (check) => vi.waitUntil(check, { timeout: 30_000 });
const promptOf = (endpoint) => endpoint.last.body.messages.at(-1).content;

describe("-p", () => {
  test("names the files that a command changed", async () => {
    const endpoint = await serve([shell("touch made.txt"), DONE]);
    const { stderr } = await place(endpoint).run(["-p", "go", "--mode", "full"]);
    expect(stderr).toMatch(/\[TRACE\] +✎ made\.txt/);
  });

  test.runIf(sandboxStarts)("lets a sandboxed command through the proxy only to a host that is open", async () => {
    const open = await serve([], { key: "" });
    const shut = await serve([], { key: "" });
    const get = ({ url }) => shell(`curl -s --noproxy '' -x "$HTTP_PROXY" ${url}/models`);
    const endpoint = await serve([get(open), get(shut), DONE]);
    const flags = ["--mode", "auto", "--allow", `host:${new URL(open.url).host}`];
    const { code } = await place(endpoint).run(["-p", "go", ...flags]);
    expect([code, ...endpoint.results]).toEqual([
      0,
      expect.stringContaining("test-model"),
      expect.stringContaining("blocked"),
    ]);
  });

  test("prints the final answer alone, free of escape codes, and traces on stderr", async () => {
    const endpoint = await serve([
      { text: "Looking.", ...call("read_file", { path: "a.txt" }) },
      { text: "\x1b[2J你好" },
    ]);
    const { code, stdout, stderr } = await place(endpoint, { "a.txt": "x" }).run(["-p", "go"]);
    expect([code, stdout]).toEqual([0, "你好\n"]);
    expect(stderr).toMatch(/^(\[TRACE\] .*\n)+$/);
    expect(stderr).toMatch(/read_file +a\.txt/);
  });

  test.each([
    [
      "a refused key",
      [refuse(401, "Wrong key")],
      [],
      1,
      /Wrong key\nURL: .*\nThe key comes from REINS_API_KEY in the environment/,
    ],
    ["an empty account", [refuse(402, "No balance")], ["--lang", "zh"], 1, /余额.*No balance/],
    ["the step limit", [call("list_files", {})], ["--max-steps", "1"], 3, /step limit/],
    ["a loop", () => call("read_file", { path: "gone" }), [], 3, /same call/],
    ["an unknown conversation", [], ["--resume", "abc"], 2, /reins sessions/],
  ])("%s gives its exit code and an explanation", async (_, script, flags, code, words) => {
    const ended = await place(await serve(script)).run(["-p", "go", ...flags]);
    expect(ended).toEqual({ code, stdout: "", stderr: expect.stringMatching(words) });
    expect(ended.stderr).not.toMatch(new RegExp(`\\n +at |${KEY}`));
  });

  test.each([
    [{ REINS_BASE_URL: undefined, REINS_API_KEY: undefined }, "No endpoint is set"],
    [{ REINS_MODEL: undefined }, "No model is chosen"],
    [{}, "There is no prompt"],
  ])("names what is missing: $1", async (env, words) => {
    expect(await place(await serve([])).run(["-p"], { env })).toMatchObject({
      code: 2,
      stderr: expect.stringContaining(words),
    });
  });

  test("announces a retry", async () => {
    const endpoint = await serve([refuse(429, "Slow down", { "retry-after-ms": "1" }), DONE]);
    expect(await place(endpoint).run(["-p", "go"])).toMatchObject({
      code: 0,
      stderr: expect.stringContaining("Slow down"),
    });
  });

  test("SIGINT ends the turn with 130, and the conversation can go on", async () => {
    const endpoint = await serve([shell("touch started; sleep 60"), DONE]);
    const { start, run, work } = place(endpoint);
    const { child, ended } = start(["-p", "go", "--json", "--mode", "full"]);
    await until(() => work.has("started"));
    child.kill("SIGINT");
    const { code, stdout } = await ended;
    expect([code, eventsIn(stdout).at(-1).reason]).toEqual([130, "interrupted"]);
    expect((await run(["-c", "-p", "again"])).code).toBe(0);
    expect(endpoint.results).toEqual([expect.stringMatching(/^cancelled/)]);
  });
});

describe("--json", () => {
  test("prints only events, and with -c the session and then only the new ones", async () => {
    const usage = { prompt_tokens: 9, completion_tokens: 2 };
    const { run, home } = place(await serve([call("list_files", {}), { ...DONE, usage }, { text: "Again." }]));
    home.write(".reins/tools/noisy.mjs", 'export const register = () => console.log("noise");');
    const first = eventsIn((await run(["-p", "go", "--json"])).stdout);
    expect(first.filter(({ type }) => ["session", "result", "ended"].includes(type))).toMatchObject([
      { seq: 1, version: 1, at: expect.any(Number) },
      { name: "list_files", status: "ok" },
      { reason: "done", seq: first.length },
    ]);
    expect(first.findLast(({ type }) => type === "reply").usage).toEqual({ input: 9, output: 2 });

    const [session, ...rest] = eventsIn((await run(["-p", "more", "--json", "-c"])).stdout);
    expect(session).toEqual(first[0]);
    expect(rest.map(({ seq }) => seq)).toEqual(rest.map((_, i) => first.length + 1 + i));
  });
});

describe("piped input", () => {
  test.each([
    ["joins the prompt", ["-p", "Explain"], "  indented\n", "Explain\n\n  indented"],
    ["is the prompt when there is no terminal and no flag", [], "你好\n", "你好"],
    ["may be UTF-16", ["-p"], Buffer.from("\ufeff你好", "utf16le"), "你好"],
  ])("%s", async (_, argv, input, prompt) => {
    const endpoint = await serve([DONE]);
    await place(endpoint).run(argv, { input });
    expect(promptOf(endpoint)).toBe(prompt);
  });

  test.each([
    ["in GBK is refused", Buffer.from([0xc4, 0xe3, 0xba, 0xc3]), 2, "not UTF-8"],
    ["with a stray byte gets a notice", Buffer.from(`${"a".repeat(200)}\xe9`, "latin1"), 0, "Some bytes"],
    ["that is huge is refused", "a".repeat(5e6), 2, "over 4 MB"],
  ])("%s", async (_, input, code, words) => {
    expect(await place(await serve([DONE])).run(["-p", "go"], { input })).toMatchObject({
      code,
      stderr: expect.stringContaining(words),
    });
  });

  test.runIf(process.platform === "linux")("is waited for if a program in a pipeline is slow to begin", async () => {
    const endpoint = await serve([DONE]);
    const { work, env } = place(endpoint);
    const line = '{ until [ -s said ]; do sleep 0.1; done; echo late; } | node "$0" -p go 2> said';
    await promisify(execFile)("sh", ["-c", line, PROGRAM], { cwd: work.root, env: env() });
    expect(promptOf(endpoint)).toBe("go\n\nlate");
  });

  test("is ignored if nothing arrives, and waited for if it only pauses", async () => {
    const endpoint = await serve(() => DONE);
    const [silent, slow] = [1, 2].map(() => place(endpoint).start(["-p", "go"], { input: null }));
    slow.child.stdin.write("early ");
    expect(await silent.ended).toMatchObject({ code: 0, stderr: expect.stringContaining("continues without it") });
    await until(() => slow.seen.stderr.includes("Waiting for the end"));
    slow.child.stdin.end("late");
    await slow.ended;
    expect(promptOf(endpoint)).toBe("go\n\nearly late");
  });
});

describe("a denied call", () => {
  const write = call("write_file", { path: "made", content: "" });
  const plugin = `export const register = (registry) =>
    registry.register({ name: "ping", description: "Pings.", parameters: { type: "object" }, handler: () => "pong" });`;

  test.each([
    ["a command", shell(`node -e "console.log('hi')" && echo done`), []],
    ["a reviewed edit", write, ["--mode", "review"]],
    ["an edit in plan mode", write, ["--mode", "plan"]],
    ["a plugin's tool in plan mode", call("ping", {}), ["--mode", "plan"]],
    ["a secret file", call("read_file", { path: "id_rsa" }), []],
  ])("names flags that really allow %s", async (_, step, flags) => {
    const endpoint = await serve([step, DONE, step, DONE]);
    const { run, home } = place(endpoint, { id_rsa: "stand-in" });
    home.write(".reins/tools/ping.mjs", plugin);
    const { code, stderr } = await run(["-p", "go", ...flags]);
    expect([code, endpoint.results]).toEqual([0, [expect.stringMatching(/^denied/)]]);

    const { stdout: named } = spawnSync("sh", ["-c", `printf '%s\\n' ${/To allow it: (.*)/.exec(stderr)[1]}`], {
      encoding: "utf8",
    });
    const again = await run(["-p", "go", "--json", ...flags, ...named.trim().split("\n")]);
    expect(eventsIn(again.stdout).find(({ type }) => type === "result").status).toBe("ok");
  });

  test.each([
    ["echo $HOME", [], "To allow it: --mode auto"],
    ["echo hi", ["--mode", "plan"], "To allow it: --mode auto"],
    ["date", ["--mode", "full", "--json"], "No flag allows it."],
  ])("%s with %j gets the notice: %s", async (command, flags, notice) => {
    const { run, home } = place(await serve([shell(command), DONE]));
    home.write(".reins/config.toml", 'permissions.deny = ["date"]');
    expect((await run(["-p", "go", ...flags])).stderr).toContain(notice);
  });
});

test("a plugin's uncaught errors get one warning that names it, and the turn continues", async () => {
  const here = place(await serve([call("stray", {}), DONE]));
  here.home.write(".reins/tools/a.mjs", 'Promise.reject(new Error("at load")); export const register = () => {};');
  here.home.write(
    ".reins/tools/b.mjs",
    `const handler = () => new Promise((done) => {
      for (const ms of [1, 2]) setTimeout(() => { throw new Error("in a timer"); }, ms);
      setTimeout(done, 20);
    });
    export const register = (registry) => registry.register({ name: "stray", description: "", readOnly: true, handler });`,
  );
  const { code, stdout, stderr } = await here.run(["-p", "Go"]);
  expect([code, stdout]).toEqual([0, "All done.\n"]);
  expect(stderr.match(/\w\.mjs left.*/g)).toEqual([
    "a.mjs left an error unhandled: at load",
    "b.mjs left an error unhandled: in a timer",
  ]);
});

test("a skill can be called by name, and a call written as text gets a notice", async () => {
  const endpoint = await serve([{ text: "<tool_call>{}</tool_call>" }, DONE]);
  const here = place(endpoint, { ".agents/skills/cut/SKILL.md": "---\ndescription: Cut\n---\nCut $ARGUMENTS now." });
  const { stderr } = await here.run(["-p", "/cut 2.1"]);
  expect(endpoint.requests[0].raw).toContain("Cut 2.1 now.");
  expect(stderr).toContain("wrote a tool call as text");
});

test("a summary that fails says why in the trace, and the turn goes on", async () => {
  const script = ({ model }, n) => {
    if (model === "misspelt") return refuse(402, "Insufficient balance");
    return n < 4 ? call("read_file", { path: "a", offset: n + 1 }) : DONE;
  };
  const here = place(await serve(script), { a: "some words here\n".repeat(400) });
  here.home.write(".reins/config.toml", '[context]\nmax_tokens = 8000\ncompact.summary_model = "misspelt"');
  const { code, stderr } = await here.run(["-p", "Go"]);
  expect([code, stderr]).toEqual([0, expect.stringMatching(/summary .*Insufficient balance/)]);
});
