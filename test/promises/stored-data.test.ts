import { chmodSync, existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { DONE, serve, shell } from "../support/endpoint.ts";
import { place } from "../support/program.ts";
import FILES from "./format-1.json" with { type: "json" };

// format-1.json is a home and a workspace exactly as commit 6752f71 left them. Never write it anew.
// There, the folder was trusted, `mkdir build` was allowed for good, and of two turns the second was undone.

/** The store's name and the trust both hold a hash of the workspace's path, so it has to lie where it did. */
const ROOT = "/tmp/reins-format-1";

function unpack() {
  rmSync(ROOT, { recursive: true, force: true });
  onTestFinished(() => rmSync(ROOT, { recursive: true, force: true }));
  for (const [name, text] of Object.entries(FILES)) {
    const path = join(ROOT, name);
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, text);
    chmodSync(path, 0o644);
    chmodSync(dirname(path), 0o755);
  }
}

const has = (name) => existsSync(join(ROOT, "shop", name));
const textOf = (name) => readFileSync(join(ROOT, "shop", name), "utf8");

test.runIf(process.platform === "linux")("what format 1 stored opens, resumes, undoes and redoes", async () => {
  unpack();
  const endpoint = await serve([shell("mkdir build"), shell("git push"), DONE]);
  const here = place(endpoint);
  const run = (...args) => here.run([...args, "-w", join(ROOT, "shop")], { env: { REINS_HOME: join(ROOT, "home") } });

  expect((await run("sessions")).stdout).toContain("Make the total 2.");
  expect((await run("trace")).stdout).toMatch(/edit_file.*mkdir build.*Rename the notes.*undone/s);
  expect([(await run("redo")).code, has("旧.txt"), textOf("notes.txt")]).toEqual([0, false, "old notes\r\n"]);
  expect([(await run("undo")).code, has("notes.txt"), textOf("旧.txt")]).toEqual([0, false, "old notes\r\n"]);

  const { stderr } = await run("-c", "-p", "Go on.");
  expect(stderr).not.toMatch(/not trusted|damaged/);
  expect(endpoint.last.raw).toContain("The total is 2 now.");
  expect(endpoint.last.raw).not.toContain("Rename the notes.");
  // The saved rule lets the first run. The trusted project's own rule forbids the second.
  expect(endpoint.results.slice(-2)).toEqual([
    expect.stringContaining("exists"),
    expect.stringContaining("rules forbids"),
  ]);

  await run("undo");
  expect([(await run("undo")).code, has("build"), textOf("cart.js")]).toEqual([0, false, "export const total = 1;\n"]);
});
