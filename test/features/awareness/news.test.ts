import { execFileSync } from "node:child_process";
import { rmSync, symlinkSync, utimesSync, writeFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { describe, expect, test, vi } from "vitest";
import { takeBack } from "../../../src/features/undo/actions.ts";
import { warningIn } from "../../../src/views/warnings.ts";
import { bench, expectOnePrefix, read, textOf, write } from "../../support/bench.ts";
import { call, DONE, shell } from "../../support/endpoint.ts";

const edit = (path, old_string, new_string) => call("edit_file", { path, old_string, new_string });
const files = { "greet.js": 'const text = "Hello";\n', "other.js": "x=1\n" };

/** After its `steps`, the model answers every message with DONE. */
async function working(steps, options = {}) {
  const script = async () => {
    const step = steps.shift() ?? DONE;
    return typeof step === "function" ? step() : step;
  };
  const it = await bench(script, { files, mode: "full", ...options });
  const git = (...args) =>
    execFileSync("git", ["-c", "user.name=T", "-c", "user.email=t@example.com", ...args], { cwd: it.work.root });
  async function resume() {
    await it.workspace.close();
    return it.start({ mode: "full", open: { newest: true } });
  }
  return { ...it, git, resume, save: (path, text) => writeFileSync(it.work.path(path), text) };
}
const notesOf = ({ all }) => all("note").map(({ text }) => text);

describe("files", () => {
  test("an edit between turns is told once, with its diff, and the prompt only grows", async () => {
    const it = await working([read("greet.js")]);
    await it.say();
    it.save("greet.js", 'const text = "Slow down";\n');
    it.save("other.js", "never read\n");
    await it.say();
    await it.say();
    expect(notesOf(it)).toEqual([
      expect.stringMatching(/outside this conversation[\s\S]*-.*Hello.*\n\+.*Slow down";$/),
    ]);
    expectOnePrefix(it.endpoint.requests);
  });

  test("the last report on a file that keeps changing says that it is the last", async () => {
    const rewrite = (n) => () => {
      it.save("greet.js", "x".repeat(n));
      return write(`new-${n}.js`, "");
    };
    const it = await working([read("greet.js"), ...[1, 2, 3, 4, 5, 6].map(rewrite)]);
    await it.say();
    expect(notesOf(it).map((text) => text.includes("not reported again"))).toEqual([false, false, false, false, true]);
  });

  test("a skill that was called is followed like a file, and compaction does not repeat its old text", async () => {
    const skill = ".agents/skills/notes/SKILL.md";
    const it = await working([], { files: { [skill]: "---\ndescription: Notes\n---\nUse OLD style.\n" }, trust: true });
    await it.say("/notes");
    it.save(skill, "---\ndescription: Notes\n---\nUse NEW style.\n");
    for (let turn = 0; turn < 8; turn++) await it.say();
    await it.conversation.compact();
    const [{ text }] = it.all("compaction");
    expect(notesOf(it)).toEqual([expect.stringContaining("+Use NEW style.")]);
    expect(text).toContain("Read it again before you follow it");
    expect(text).not.toContain("OLD");
  });

  test("a start hook runs again once its turn is undone", async () => {
    const it = await working([], { config: '[[hooks]]\non = "start"\ncommand = "echo TICKET-3"' });
    await it.say();
    await takeBack(it.conversation);
    await it.say();
    expect(textOf(it.endpoint.last).match(/TICKET-3\n/g)).toHaveLength(1);
  });

  test("own edits, a named removal and a touch bring no note", async () => {
    const it = await working([edit("greet.js", "Hello", "Hi"), write("new.js", "1\n"), shell("rm new.js")]);
    await it.say();
    utimesSync(it.work.path("greet.js"), 1, 1);
    await it.say();
    expect(it.statuses()).toEqual(["ok", "ok", "ok"]);
    expect(notesOf(it)).toEqual([]);
  });

  test("a complete undo brings no note", async () => {
    const it = await working([read("greet.js"), DONE, edit("greet.js", "Hello", "Hi")]);
    await it.say();
    await it.say();
    await takeBack(it.conversation);
    await it.say();
    expect(it.work.text("greet.js")).toContain("Hello");
    expect(notesOf(it)).toEqual([]);
  });

  test.each([
    ["edited", [edit("greet.js", "const", "let")]],
    ["printed", [shell("cat greet.js")]],
  ])("a file that the model has %s keeps its diff across a resume", async (_, steps) => {
    const it = await working(steps);
    await it.say();
    it.save("greet.js", it.work.text("greet.js").replace("Hello", "Goodbye"));
    const later = await it.resume();
    await later.say();
    expect(notesOf(later)).toEqual([expect.stringMatching(/\n\+.*Goodbye/)]);
  });

  test("an attached file counts as known, and so does its deletion", async () => {
    const it = await working([]);
    await it.conversation.send({ text: "See this.", attachments: await it.workspace.attach("@greet.js") });
    rmSync(it.work.path("greet.js"));
    await it.say();
    it.save("greet.js", "back\n");
    await it.say();
    expect(notesOf(it).map((note) => note.split("\n")[1])).toEqual(["Deleted: greet.js", "Created again: greet.js"]);
  });

  test("a save while the model thinks is not hidden by its next edit", async () => {
    const saveThenEdit = () => {
      it.save("greet.js", 'const text = "Goodbye";\n');
      return edit("greet.js", "const", "let");
    };
    const it = await working([read("greet.js"), saveThenEdit]);
    await it.say();
    expect(notesOf(it)).toEqual([expect.stringMatching(/outside this conversation[\s\S]*\+const text = "Goodbye"/)]);
  });

  test("a long change is only named", async () => {
    const it = await working([read("greet.js")]);
    await it.say();
    it.save("greet.js", "a new line\n".repeat(500));
    await it.say();
    expect(notesOf(it)).toEqual([expect.stringMatching(/Changed \(.*\): greet\.js$/)]);
  });

  test("no diff shows a secret file, a new secret, or a forbidden file behind a link", async () => {
    const it = await working([read(".env"), read("greet.js"), read("other.js")], {
      files: { ...files, ".env": "MODE=first\n", "vault.txt": "the-combination\n" },
      config: '[permissions]\nsecret = ["vault.txt"]\n',
    });
    await it.say();
    it.save(".env", "MODE=second\nAPI_TOKEN=zq81hd73kfy29xmw\n");
    it.save("greet.js", 'const text = "zq81hd73kfy29xmw";\n');
    rmSync(it.work.path("other.js"));
    symlinkSync("vault.txt", it.work.path("other.js"));
    await it.say();
    expect(notesOf(it)[0]).toMatch(/: \.env, other\.js\n--- greet\.js/);
    expect(textOf(it.endpoint.last)).not.toMatch(/MODE=second|zq81hd73|the-combination/);
  });

  test("a formatter's changes are told as the model's own, and each only once", async () => {
    const it = await working([read("greet.js"), shell("for f in *.js; do echo '// ok' >> $f; done"), shell("true")]);
    await it.say();
    await it.say();
    const told = notesOf(it).join("\n");
    expect(told).toMatch(/while your calls ran[\s\S]*\+\/\/ ok/);
    expect(told).not.toContain("outside");
    expect(told.match(/other\.js|--- greet\.js/g).sort()).toEqual(["--- greet.js", "other.js"]);
  });

  test("what a hook has already told is not repeated", async () => {
    const config = `[[hooks]]\non = "after_tool"\ntools = ["edit_file"]\ncommand = "echo // ok >> greet.js"\n`;
    const it = await working([read("greet.js"), edit("greet.js", "Hello", "Hi")], { config });
    await it.say();
    expect(it.work.text("greet.js")).toContain("// ok");
    expect(notesOf(it)).toEqual([]);
  });
});

describe("git", () => {
  async function inRepository(steps) {
    const it = await working(steps);
    it.git("init", "-q", "-b", "main");
    it.git("add", ".");
    it.git("commit", "-qm", "First");
    await it.say();
    return it;
  }

  test("a new branch and its commits are told after a resume, also from packed refs", async () => {
    const it = await inRepository([]);
    it.git("checkout", "-qb", "fix/夜间");
    it.git("commit", "-qm", "Raise the limit", "--allow-empty");
    it.git("pack-refs", "--all");
    const later = await it.resume();
    await later.say();
    await later.say();
    expect(notesOf(it)).toEqual([]);
    expect(notesOf(later)).toEqual([
      expect.stringMatching(/^The git branch is now fix\/夜间\.\nNew commits:\n- \w+ Raise the limit$/),
    ]);
  });

  test("the user's switch is told even if the model commits straight after it", async () => {
    const steps = [];
    const it = await inRepository(steps);
    steps.push(async () => {
      it.git("checkout", "-qb", "theirs");
      await sleep(50);
      return shell("git -c user.name=T -c user.email=t@example.com commit --allow-empty -m Mine");
    });
    await it.say();
    await it.say();
    expect(notesOf(it)).toEqual([
      expect.stringMatching(/before your last commands ran:\nThe git branch is now theirs/),
    ]);
  });

  test("the model's own commit is no news, and its removal is", async () => {
    const it = await inRepository([
      shell("git -c user.name=T -c user.email=t@example.com commit --allow-empty -m Mine"),
    ]);
    expect(notesOf(it)).toEqual([]);
    it.git("reset", "-q", "--soft", "HEAD~");
    await it.say();
    expect(notesOf(it)).toEqual([expect.stringMatching(/no longer contains:\n- \w+ Mine$/)]);
  });
});

describe("jobs", () => {
  const SERVER = "until [ -e stop ]; do sleep 0.02; done; exit 3";

  test("a crash is shown to the user at once, and told to the model once", async () => {
    const it = await working([shell(SERVER, { background: true })]);
    await it.say();
    it.save("stop", "");
    await vi.waitFor(() => expect(it.all("notice")).toHaveLength(1), 5000);
    expect(warningIn(it.all("notice")[0]).zh).toContain("退出码 3");
    await it.say();
    await it.say();
    expect(notesOf(it)).toEqual([expect.stringMatching(/^Job 1 \(until .*\) has ended \(exit code 3\)/)]);
    expect(it.all("notice")).toHaveLength(1);
  });

  test("a crash keeps its exit code and last output through a restart", async () => {
    const it = await working([shell(`echo FATAL; ${SERVER}`, { background: true })]);
    await it.say();
    it.save("stop", "");
    await vi.waitFor(() => expect(it.all("notice")).toHaveLength(1), 5000);
    const later = await it.resume();
    await later.say();
    expect(notesOf(later)).toEqual([expect.stringMatching(/exit code 3\)\. Its output ends with:\nFATAL$/)]);
  });

  test("a job whose turn was undone is told once, and so is its end", async () => {
    const it = await working([shell(SERVER, { background: true })]);
    await it.say();
    await takeBack(it.conversation);
    await it.say();
    await it.say();
    it.save("stop", "");
    await vi.waitFor(() => expect(it.all("notice")).toMatchObject([{ about: "jobEnded" }]), 5000);
    await it.say();
    expect(notesOf(it)).toEqual([expect.stringContaining("still running"), expect.stringContaining("exit code 3")]);
  });

  test("an end that a result reports is not told again", async () => {
    const stop = call("job", { id: 1, action: "stop" });
    const it = await working([shell(SERVER, { background: true }), stop, shell("true", { background: true })]);
    await it.say();
    expect({ notes: notesOf(it), notices: it.all("notice") }).toEqual({ notes: [], notices: [] });
  });

  test("an id from the last run is not given to a new job", async () => {
    const server = shell(SERVER, { background: true });
    const it = await working([server, DONE, server, call("job", { id: 1, action: "stop" })]);
    await it.say();
    const later = await it.resume();
    await later.say();
    expect(later.all("result")).toMatchObject([
      { job: 2 },
      { status: "failed", text: expect.stringContaining("no job 1") },
    ]);
  });

  test("a job that ended with the last run is told to both", async () => {
    const it = await working([shell(SERVER, { background: true })]);
    await it.say();
    const later = await it.resume();
    await later.say();
    await later.say();
    expect(notesOf(later)).toEqual([expect.stringContaining("ended with the last run")]);
    expect(later.all("notice")).toMatchObject([{ about: "jobEnded", command: SERVER }]);
  });
});
