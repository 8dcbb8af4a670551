import { execFileSync } from "node:child_process";
import { existsSync } from "node:fs";
import { expect, onTestFinished, test, vi } from "vitest";
import { ProjectFacts } from "../../src/session/project-facts.ts";
import { Processes } from "../../src/system/processes/processes.ts";
import { bench, expectOnePrefix, read, textOf, together } from "../support/bench.ts";
import { DONE } from "../support/endpoint.ts";
import { tempFolder } from "../support/folder.ts";

function project(files) {
  const work = tempFolder(files);
  const env = { PATH: process.env.PATH };
  const git = (line) => execFileSync("bash", ["-c", `git ${line}`], { cwd: work.root, env });
  const processes = new Processes();
  onTestFinished(() => processes.close());
  return {
    ...work,
    git,
    facts: () => new ProjectFacts({ workspace: work.root, env, processes }).read({ timeoutMs: 30_000 }),
  };
}

test("the facts name the branch, the changes, the tree and the checks", async () => {
  const manifest = '\ufeff{"scripts":{"test":"vitest run","lint":"x"}}';
  const files = { "package.json": manifest, "pnpm-lock.yaml": "", ".gitignore": "out", "out/a": "", "src/a.ts": "" };
  const { git, write, facts } = project(files);
  git("init -qb topic && git add -A && git -c user.name=a -c user.email=a@example.com commit -qm first");
  write("src/a.ts", "changed");
  expect(await facts()).toBe(
    "Git branch: topic. Uncommitted: M src/a.ts\nFiles: src/ package.json; src/: a.ts\nChecks: pnpm test (vitest run); pnpm lint",
  );
});

test("they stay under 1,000 bytes", async () => {
  const names = Array.from({ length: 400 }, (_, i) => [`很长的目录名${i % 60}/文件${i}.md`, ""]);
  const scripts = { test: "长".repeat(500), lint: "", build: "" };
  const { git, facts } = project({ ...Object.fromEntries(names), "package.json": JSON.stringify({ scripts }) });
  git(`init -qb ${"b".repeat(200)}`);
  expect(Buffer.byteLength(await facts())).toBeLessThan(1000);
});

test.each(["core.fsmonitor", "filter.any.clean"])(
  "a repository's %s is never run to gather the project facts",
  async (key) => {
    const { git, write, path, facts } = project({ a: "1", ".gitattributes": "* filter=any" });
    git(`init -q && git add -A && git config ${key} 'touch ran; cat'`);
    write("a", "2");
    expect([await facts(), existsSync(path("ran"))]).toEqual([expect.stringContaining("Git branch"), false]);
  },
);

test("the prompt and the tools stay under 6,000 bytes", async () => {
  const { say, endpoint } = await bench([DONE]);
  await say();
  expect(Buffer.byteLength(endpoint.last.raw)).toBeLessThan(6000);
});

test("the model is told once when the date changes, and the prompt cache stays valid", async () => {
  vi.useFakeTimers({ toFake: ["Date"], now: new Date(2031, 0, 1, 23, 30) });
  onTestFinished(() => void vi.useRealTimers());
  const { say, endpoint } = await bench(() => DONE);
  await say();
  vi.setSystemTime(new Date(2031, 0, 2, 0, 30));
  await say();
  await say();
  expect(textOf(endpoint.last).match(/Today is [\d-]+/g)).toEqual(["Today is 2031-01-01", "Today is 2031-01-02"]);
  expectOnePrefix(endpoint.requests);
});

test("an image that the model reads follows all the results of that reply", async () => {
  const files = { "a.png": Buffer.from("89504e470d0a1a0a0000000d49484452", "hex"), "b.txt": "b" };
  const { say, endpoint } = await bench([together(read("a.png"), read("b.txt")), DONE], { files });
  await say();
  expect(endpoint.last.body.messages.slice(-3)).toMatchObject([
    { role: "tool" },
    { role: "tool" },
    { role: "user", content: [{ type: "text" }, { image_url: { url: expect.stringMatching(/^data:image\/png/) } }] },
  ]);
});
