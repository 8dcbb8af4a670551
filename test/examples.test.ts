import { cpSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { call, DONE, serve } from "./support/endpoint.ts";
import { place } from "./support/program.ts";

const EXAMPLES = join(import.meta.dirname, "../examples");
const failed = (words) => expect.stringMatching(new RegExp(`^failed: .*${words}`, "s"));

/** Each case is a tool's name, its arguments and its result. One reply makes all the calls, so that Reins starts once. */
const callsFor = (cases) => serve([{ calls: cases.map(([name, args]) => ({ name, args })) }, DONE]);
const resultsOf = (cases) => cases.map(([, , result]) => result);

test("the plugins give sample weather and do arithmetic, but run no code", async () => {
  const sums = [
    ["22 * 9 / 5 + 32", "71.6"],
    ["10 - 4 - 3", "3"],
    ["64 / 4 / 2", "8"],
    ["(2 + 3) * -4", "-20"],
    ["-2^2", "-4"],
    ["2^3^2", "512"],
    ["2^-1 + .5 + 1e3", "1001"],
    ["1 / 0", failed("not a finite number")],
    ["(1 + 2", failed('expected "\\)", but found the end')],
    ["1 2", failed('expected an operator, but found "2"')],
    ["", failed("expected a number")],
    ["process.pid", failed("expected a number")],
  ];
  const cases = [
    ["get_weather", { city: "Beijing" }, '{"city":"Beijing","celsius":22,"sky":"clear","source":"sample data"}'],
    ["get_weather", { city: "Atlantis" }, failed("London")],
    ...sums.map(([expression, result]) => ["calculate", { expression }, result]),
  ];
  const endpoint = await callsFor(cases);
  const { home, run } = place(endpoint);
  cpSync(join(EXAMPLES, "plugins"), home.path(".reins/tools"), { recursive: true });
  expect(await run(["-p", "Go"])).toMatchObject({ code: 0, stdout: "All done.\n" });
  expect(endpoint.results).toEqual(resultsOf(cases));
});

test("the harness sets the role, sums the sample sales, and reads only inside the workspace", async () => {
  const sales = (orders, total) => JSON.stringify({ orders, total, source: "sample data" });
  const cases = [
    ["query_sales_db", { start_date: "2025-01-01", end_date: "2025-01-31" }, sales(3, 2489.8)],
    ["query_sales_db", { start_date: "2025-02-01", end_date: "2025-12-31", region: "south" }, sales(3, 2995.24)],
    ["query_sales_db", { start_date: "2030-01-01", end_date: "2030-01-31" }, sales(0, 0)],
    ["query_sales_db", { start_date: "January", end_date: "2025-01-31" }, failed("start_date")],
    ["read_local_file", { path: "notes.txt" }, "一月很好"],
    ["read_local_file", { path: "../shop-next-door/notes.txt" }, failed("outside the workspace")],
    ["read_local_file", { path: "link/notes.txt" }, failed("outside the workspace")],
    ["read_local_file", { path: ".env" }, failed("hidden")],
  ];
  const endpoint = await callsFor(cases);
  const files = { "shop/notes.txt": "一月很好", "shop/.env": "A=1", "shop-next-door/notes.txt": "private" };
  const { work, run } = place(endpoint, files);
  cpSync(join(EXAMPLES, "harness"), work.path("harness"), { recursive: true });
  symlinkSync(work.path("shop-next-door"), work.path("shop/link"));
  const { code, stderr } = await run(["--config", "harness/context.toml", "-w", "shop", "-p", "Go"]);
  expect([code, stderr]).toEqual([0, expect.not.stringContaining("context.toml")]);
  expect(endpoint.last.body.messages[0].content).toMatch(/^You are a sales analyst/);
  expect(endpoint.results).toEqual(resultsOf(cases));
});

test("the library script plans a workflow and carries it out with a tool of its own", async () => {
  const endpoint = await serve([
    { text: "1. Find the date\n2. Write it down" },
    call("today", {}),
    { text: "Found." },
    call("write_file", { path: "today.txt", content: "a date" }),
    { text: "Written." },
  ]);
  const { work, run } = place(endpoint);
  expect(await run(["Note the date"], { program: join(EXAMPLES, "library/workflow.mjs") })).toEqual({
    code: 0,
    stdout: "1. Find the date\n   Found.\n2. Write it down\n   Written.\n",
    stderr: "today: ok\nwrite_file: ok\n",
  });
  expect([endpoint.results[0], work.text("workspace/today.txt")]).toEqual([
    expect.stringMatching(/^\d{4}-\d\d-\d\d$/),
    "a date",
  ]);
});

test("every file that the README links to is there", () => {
  const links = readFileSync(join(EXAMPLES, "README.md"), "utf8").matchAll(/\]\((.+?)\)/g);
  for (const [, path] of links) expect(readFileSync(join(EXAMPLES, path), "utf8")).not.toBe("");
});
