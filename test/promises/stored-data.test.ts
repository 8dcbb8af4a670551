import { execFileSync } from "node:child_process";
import { hash } from "node:crypto";
import { chmodSync, existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { DONE, serve, shell } from "../support/endpoint.ts";
import { tempFolder } from "../support/folder.ts";
import { place } from "../support/program.ts";
import FILES from "./format-1.json" with { type: "json" };
import FILES_0_3_0 from "./format-1-0.3.0.json" with { type: "json" };
import FILES_0_2_0 from "./format-1-306ade1.json" with { type: "json" };

// format-1.json is a home and a workspace exactly as commit 6752f71 left them. Never write it anew.
// There, the folder was trusted, `mkdir build` was allowed for good, and of two turns the second was undone.

/** Format 1 hashes the workspace's path into the store's name and into the trust record. */
function hashedNames(root, files) {
  const config = files["shop/.reins/config.toml"] ?? "";
  const trusted = [[`${root}/shop/.reins/config.toml`, hash("sha256", config)]];
  return [root, `shop-${hash("sha256", `${root}/shop`).slice(0, 12)}`, hash("sha256", JSON.stringify(trusted))];
}

/**
 * Unpacks a fixture into a temporary folder, as if it had been written there and not in `writtenIn`. An entry is a
 * file's text, or has a mode and, unless it is a folder, `text` or `base64`.
 */
function unpack(files, writtenIn) {
  const { root } = tempFolder();
  const [before, after] = [writtenIn, root].map((folder) => hashedNames(folder, files));
  const relocate = (text) => before.reduce((moved, name, i) => moved.replaceAll(name, after[i]), text);
  for (const [name, entry] of Object.entries(files)) {
    const { mode, text, base64 } = typeof entry === "string" ? { mode: "644", text: entry } : entry;
    const path = join(root, relocate(name));
    mkdirSync(dirname(path), { recursive: true });
    if (text === undefined && base64 === undefined) mkdirSync(path);
    else writeFileSync(path, text === undefined ? Buffer.from(base64, "base64") : relocate(text));
    chmodSync(path, Number.parseInt(mode, 8));
    if (typeof entry === "string") chmodSync(dirname(path), 0o755);
  }
  return root;
}

test.runIf(process.platform === "linux")("what format 1 stored opens, resumes, undoes and redoes", async () => {
  const root = unpack(FILES, "/tmp/reins-format-1");
  const has = (name) => existsSync(join(root, "shop", name));
  const textOf = (name) => readFileSync(join(root, "shop", name), "utf8");
  const endpoint = await serve([shell("mkdir build"), shell("git push"), DONE]);
  const here = place(endpoint);
  const run = (...args) => here.run([...args, "-w", join(root, "shop")], { env: { REINS_HOME: join(root, "home") } });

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

// format-1-306ade1.json was written by commit 306ade1, in a repository. Each of two turns committed, and the second was undone.
test.runIf(process.platform === "linux")("what 306ade1 stored opens, resumes, undoes and redoes", async () => {
  const root = unpack(FILES_0_2_0, "/tmp/reins-format-1-306ade1");
  const shop = join(root, "shop");
  const endpoint = await serve([DONE]);
  const here = place(endpoint);
  const run = (...args) => here.run([...args, "-w", shop], { env: { REINS_HOME: join(root, "home") } });
  const line = "git branch --show-current; git log --format=%s; git status --short; cat .env";
  const stateAfter = async (command) => ({
    code: (await run(command)).code,
    state: execFileSync("sh", ["-c", line], { cwd: shop, encoding: "utf8" }).trim().replaceAll("\n", " "),
  });

  expect((await run("trace")).stdout).toMatch(/edit_file.*git commit.*Rename the notes.*undone/s);
  expect(await stateAfter("redo")).toEqual({ code: 0, state: "notes third second first PORT=2" });
  expect(await stateAfter("undo")).toEqual({ code: 0, state: "main second first PORT=2" });
  await run("-c", "-p", "Go on.");
  expect(endpoint.last.raw).toContain("The total is 2 now.");
  expect(endpoint.last.raw).not.toContain("Rename the notes.");
  await run("undo");
  expect(await stateAfter("undo")).toEqual({ code: 0, state: "main first PORT=1" });
  expect(await stateAfter("redo")).toEqual({ code: 0, state: "main second first PORT=2" });
});

// format-1-0.3.0.json was written by release 0.3.0. One turn passed a check under --protect, and a copy holds another turn's file.
test.runIf(process.platform === "linux")(
  "what 0.3.0 stored keeps its receipt, its limits, its copy and its undo",
  async () => {
    const root = unpack(FILES_0_3_0, "/tmp/reins-format-1-0.3.0");
    const textOf = (name) => readFileSync(join(root, "shop", name), "utf8");
    const endpoint = await serve([shell("echo > Makefile"), DONE]);
    const here = place(endpoint);
    const run = (...args) => here.run([...args, "-w", join(root, "shop")], { env: { REINS_HOME: join(root, "home") } });

    expect((await run("receipt")).stdout).toMatch(/✓ passed.*make test/s);
    await run("apply", "hotfix");
    expect(textOf("fix.txt")).toBe("fixed\n");
    await run("undo");
    await run("-c", "-p", "Go on.", "--mode", "full");
    expect(endpoint.last.raw).toContain("The total is 2 now.");
    expect(textOf("Makefile")).toContain("grep");
    await run("undo");
    await run("undo");
    expect(["cart.js", "旧.txt", ".env"].map(textOf)).toEqual([
      "export const total = 1;\n",
      "old notes\r\n",
      "PORT=1\n",
    ]);
  },
);
