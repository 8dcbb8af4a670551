import { readdirSync, readFileSync, statSync, truncateSync, writeFileSync } from "node:fs";
import iconv from "iconv-lite";
import { expect, test } from "vitest";
import { call, DONE, serve } from "../support/endpoint.ts";
import { place } from "../support/program.ts";
import { site } from "../support/site.ts";

const ANSWERED = { code: 0, stdout: "All done.\n" };

async function warmedUp(homeFiles = {}) {
  const { run, home } = place(await serve(() => DONE), {}, { emptyHome: true });
  for (const [name, text] of Object.entries(homeFiles)) home.write(name, text);
  const ask = () => run(["-p", "Go"]);
  expect(await ask()).toMatchObject(ANSWERED);
  const names = () => readdirSync(home.path(".reins/compiled"));
  return { ask, names, cache: () => home.path(`.reins/compiled/${names()[0]}`) };
}

test("compiled code is stored once in a private file, and the caches of other builds are removed", async () => {
  const { ask, names, cache } = await warmedUp({ ".reins/compiled/0123abcd-v20.20.0-x64": "old" });
  const { ino, mode } = statSync(cache());
  expect([names().length, mode & 0o777]).toEqual([1, 0o600]);
  expect(await ask()).toMatchObject(ANSWERED);
  expect(statSync(cache()).ino).toBe(ino);
});

test.each([
  ["cut short", (path) => truncateSync(path, 100_000)],
  ["empty", (path) => truncateSync(path, 0)],
  ["something else", (path) => writeFileSync(path, "lines\nnot code")],
  ["changed in the middle", (path) => writeFileSync(path, readFileSync(path).fill(7, 200_000, 300_000))],
])("a cache that is %s is made again", async (_, damage) => {
  const { ask, cache } = await warmedUp();
  damage(cache());
  const { ino } = statSync(cache());
  expect(await ask()).toMatchObject(ANSWERED);
  expect(statSync(cache()).ino).not.toBe(ino);
});

test("a cache that cannot be written causes no error", async () => {
  const { ask } = await warmedUp({ ".reins/compiled": "in the way" });
  expect(await ask()).toMatchObject(ANSWERED);
});

test("the code of tools is added to a cache from a turn that ran none", async () => {
  const { run, home } = place(await serve([DONE, call("list_files", {}), DONE]), {}, { emptyHome: true });
  const sizes = [];
  for (const _ of [1, 2]) {
    await run(["-p", "Go"]);
    const name = readdirSync(home.path(".reins/compiled")).find((each) => each.endsWith("program-lines"));
    sizes.push(statSync(home.path(`.reins/compiled/${name}`)).size);
  }
  expect(sizes[1]).toBeGreaterThan(sizes[0]);
});

test("the parts that lie outside the script are found", async () => {
  const web = await site((_, response) =>
    response.writeHead(200, { "content-type": "text/html" }).end("<h1>Title</h1>"),
  );
  const calls = [call("read_file", { path: "old.txt", encoding: "gbk" }), call("web_fetch", { url: web.url })];
  const endpoint = await serve([...calls, DONE]);
  await place(endpoint, { "old.txt": iconv.encode("中文", "gbk") }).run(["--allow", web.rule, "-p", "Go"]);
  expect(endpoint.results).toEqual([expect.stringContaining("中文"), expect.stringContaining("# Title")]);
});
