import { cpSync } from "node:fs";
import { dirname } from "node:path";
import { expect, test } from "vitest";
import { call, DONE, serve } from "../support/endpoint.ts";
import { tempFolder } from "../support/folder.ts";
import { PROGRAM, place } from "../support/program.ts";

/** A copy of the program with no lock binary, and a ripgrep that runs `script`. */
function installed(script) {
  const folder = tempFolder({ "package.json": '{ "type": "module" }' });
  cpSync(dirname(PROGRAM), folder.path("dist"), { recursive: true });
  const rg = folder.write("rg", `#!/bin/sh\n${script}`, 0o755);
  folder.write("node_modules/@vscode/ripgrep/index.js", `exports.rgPath = ${JSON.stringify(rg)};`);
  return { program: folder.path("dist/reins.js") };
}

test.each(["exit 127", "kill -ILL $$"])(
  "a ripgrep that ends with %j is reported as a failure, not as no matches",
  async (script) => {
    const endpoint = await serve([call("search", { pattern: "a" }), call("list_files", {}), DONE]);
    await place(endpoint, { a: "a" }).run(["-p", "Go"], installed(script));
    expect(endpoint.results).toEqual(Array(2).fill(expect.stringMatching(/^failed: ripgrep failed.*reins doctor\.$/)));
  },
);

test("without the lock's binary, doctor names it, and a turn says that it is not saved", async () => {
  const here = place(
    await serve(({ tools, messages }) =>
      tools?.length === 1 && messages.length === 2 ? call("echo", { word: "ok" }) : DONE,
    ),
  );
  const broken = installed("true");
  expect(await here.run(["doctor"], broken)).toMatchObject({
    code: 1,
    stdout: expect.stringContaining("✗ fs-native-extensions does not run"),
  });
  expect(await here.run(["-p", "Go"], broken)).toMatchObject({
    code: 0,
    stderr: expect.stringContaining("cannot be saved"),
  });
});

test("without the lock's binary, a file can still be edited", async () => {
  const edit = call("edit_file", { path: "a", old_text: "old", new_text: "new" });
  const here = place(await serve([call("read_file", { path: "a" }), edit, DONE]), { a: "old" });
  await here.run(["-p", "Go"], installed("true"));
  expect(here.work.text("a")).toBe("new");
});
