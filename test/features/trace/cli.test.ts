import { execFile, spawnSync } from "node:child_process";
import { pathToFileURL } from "node:url";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { call, DONE, MODEL, refuse, serve, shell } from "../../support/endpoint.ts";
import { eventsIn, place } from "../../support/program.ts";

const hasChromium = spawnSync("chromium", ["--version"]).status === 0;
if (!hasChromium) process.stderr.write("Skipping the test of the trace in a browser: chromium is not installed.\n");

const USAGE = { prompt_tokens: 3000, completion_tokens: 20, prompt_tokens_details: { cached_tokens: 1000 } };

/** One turn with a retry, an approval and a failed command, and one that fails. */
async function eventful() {
  const endpoint = await serve([
    refuse(429, "Slow down", { "retry-after": "0" }),
    { ...shell("ls missing"), usage: USAGE },
    DONE,
    refuse(402, "Insufficient balance"),
  ]);
  const here = place(endpoint);
  await here.run(["--plain"], { input: "Look\ny\nAgain\n" });
  return { ...here, endpoint };
}

test("the printed trace tells what happened in order, and why a turn failed", async () => {
  const { run } = await eventful();
  const { code, stdout } = await run(["trace"]);
  const lines = [
    /^› Turn 1 · Look$/,
    /^✗ +1 model .*429.*Slow down/,
    /retry/,
    /^✓ +1 model +3\.0k → 20 · 1\.0k cached · first /,
    /^✗ +run_command +ls missing · failed · exit \d/,
    /^✓ +approval +you said yes/,
    /^✓ +2 model/,
    /^✓ +done +2 steps/,
    /^› Turn 2 · Again$/,
    /^✗ +1 model .*402/,
    /^✗ +failed/,
    /\{"error":\{"message":"Insufficient balance"\}\}/,
  ];
  expect([code, stdout.trimEnd().split("\n")]).toEqual([0, lines.map((line) => expect.stringMatching(line))]);
  expect((await run(["trace", "--lang", "zh"])).stdout).toContain("回合 2");
});

test("an id selects an older conversation, and invalid requests get an error message", async () => {
  const { run } = place(await serve([DONE, DONE]));
  expect((await run(["trace"])).code).toBe(1);
  const [{ id }] = eventsIn((await run(["-p", "Older", "--json"])).stdout);
  await run(["-p", "Newer"]);
  expect((await run(["trace"])).stdout).toContain("Newer");
  expect((await run(["trace", id])).stdout).toContain("Older");
  expect(await run(["trace", "zzz"])).toMatchObject({ code: 2, stderr: expect.stringContaining("zzz") });
  expect(await run(["trace", "--html", "no/a.html"])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("no/a.html"),
  });
});

test("OTLP has a trace for each turn, with spans by the GenAI conventions", async () => {
  const { run, work, endpoint } = await eventful();
  await run(["trace", "--otlp", "out.json"]);
  const { spans } = JSON.parse(work.text("out.json")).resourceSpans[0].scopeSpans[0];
  const attributesOf = (span) => Object.fromEntries(span.attributes.map(({ key, value }) => [key, value]));
  const agent = "invoke_agent reins";
  const chat = `chat ${MODEL}`;
  expect(spans.map(({ name, status }) => [name, status.code])).toEqual([
    [agent, undefined],
    [chat, 2],
    ["retry", undefined],
    [chat, undefined],
    ["execute_tool run_command", 2],
    ["approval", undefined],
    [chat, undefined],
    [agent, 2],
    [chat, 2],
  ]);
  expect(new Set(spans.map(({ spanId }) => spanId)).size).toBe(spans.length);
  for (const span of spans) {
    const root = spans.find(({ traceId, parentSpanId }) => traceId === span.traceId && !parentSpanId);
    const times = [root.startTimeUnixNano, span.startTimeUnixNano, span.endTimeUnixNano, root.endTimeUnixNano];
    expect(`${span.traceId} ${span.spanId}`).toMatch(/^[\da-f]{32} [\da-f]{16}$/);
    expect([span.parentSpanId ?? span.spanId, times]).toEqual([root.spanId, times.toSorted()]);
  }
  expect(attributesOf(spans[3])).toMatchObject({
    "gen_ai.operation.name": { stringValue: "chat" },
    "gen_ai.request.model": { stringValue: MODEL },
    "gen_ai.usage.input_tokens": { intValue: "3000" },
    "gen_ai.usage.output_tokens": { intValue: "20" },
    "gen_ai.usage.cache_read.input_tokens": { intValue: "1000" },
    "gen_ai.response.finish_reasons": { arrayValue: { values: [{ stringValue: "tool_call" }] } },
    "gen_ai.response.time_to_first_chunk": { doubleValue: expect.any(Number) },
    "server.address": { stringValue: "127.0.0.1" },
    "server.port": { intValue: new URL(endpoint.url).port },
  });
  expect(JSON.parse(attributesOf(spans[3])["gen_ai.output.messages"].stringValue)[0].parts).toEqual([
    { type: "tool_call", id: "call_1_0", name: "run_command", arguments: { command: "ls missing" } },
  ]);
  expect(attributesOf(spans[4])["gen_ai.tool.call.id"]).toEqual({ stringValue: "call_1_0" });
  expect([attributesOf(spans[7])["error.type"], spans[7].status.message]).toEqual([
    { stringValue: "balance" },
    "Insufficient balance",
  ]);
});

test("the page shows an approval before the call that waited for it", async () => {
  const { run, work } = await eventful();
  await run(["trace", "--html", "out.html"]);
  const kinds = work.text("out.html").match(/(?<=<details class="row-)\w+/g);
  expect(kinds.join(" ")).toBe("turn model retry model approval call model end turn model end");
});

const HOSTILE = `"'></title></pre><script>document.title="ran"</script><img src=x.png>&lt;\x1b[2J\u202e`;

/** Puts markup and escape codes wherever a user, a model, a file or an endpoint can put text. */
async function hostile() {
  const endpoint = await serve([
    { ...call("write_file", { path: "<img src=y.png>", content: HOSTILE }), text: HOSTILE, reasoning: HOSTILE },
    call(HOSTILE, { [HOSTILE]: HOSTILE }),
    refuse(402, HOSTILE),
  ]);
  const here = place(endpoint);
  await here.run(["-p", HOSTILE, "-m", "<img src=z.png>"]);
  return here;
}

test("hostile text cannot send control codes to the terminal", async () => {
  const { stdout } = await (await hostile()).run(["trace"]);
  expect(stdout).toContain("<script>");
  expect(stdout).not.toMatch(/[\x1b\u202e]/);
});

test.runIf(hasChromium)("in a browser, hostile text stays text and nothing else is loaded", async () => {
  const { run, work, home, env } = await hostile();
  await run(["trace", "--html", "out.html"]);
  const { stdout: dom } = await promisify(execFile)(
    "chromium",
    [
      ...["--headless", "--no-sandbox", "--disable-gpu", "--no-first-run", `--user-data-dir=${home.path("browser")}`],
      ...["--disable-background-networking", "--disable-component-update", "--host-resolver-rules=MAP * ~NOTFOUND"],
      ...["--dump-dom", pathToFileURL(work.path("out.html")).href],
    ],
    { env: env(), timeout: 50_000 },
  );
  const tags = [...dom.matchAll(/<([a-z]\w*)((?: [^=>]+="[^"]*")*)>/g)];
  const attributes = tags.flatMap(([, , all]) => [...all.matchAll(/ ([^=]+)="[^"]*"/g)].map(([, name]) => name));
  const distinct = (names) => [...new Set(names)].sort().join(" ");
  expect(distinct(tags.map(([, name]) => name))).toBe(
    "b body details div figure h1 h2 h3 head html i meta p pre section small span style summary title",
  );
  expect(distinct(attributes)).toBe("charset class content http-equiv lang name style title");
  expect(dom).toContain('&lt;script&gt;document.title="ran"&lt;/script&gt;&lt;img src=x.png&gt;&amp;lt;');
  expect(dom).toContain("default-src 'none'");
  expect(dom).not.toMatch(/url\(|@import|\u202e/);
});
