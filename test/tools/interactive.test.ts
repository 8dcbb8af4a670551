import { execFileSync } from "node:child_process";
import { describe, expect, test } from "vitest";
import { cardFor } from "../../src/views/card.ts";
import { bench, YES } from "../support/bench.ts";
import { call, DONE } from "../support/endpoint.ts";
import { sandboxStarts } from "../support/sandbox.ts";

const start = (command, more = {}) => call("run_command", { command, interactive: true, ...more });
const type = (text, id = 1) => call("job", { id, action: "input", text });
const ASKS = '[ -t 0 ] || exit 9; printf "Name? "; read name; echo "Hello, $name"; echo "$name" > name.txt';

async function run(calls, options = {}) {
  const it = await bench([...calls, DONE, DONE], { mode: "full", ...options });
  await it.say();
  return { ...it, results: it.all("result").map(({ text }) => text) };
}

describe.skipIf(process.platform === "win32")("a job on a terminal", () => {
  test("takes an answer, and its change is recorded", async () => {
    const { results, all } = await run([start(ASKS), type("张三\n")]);
    expect(results[0]).toMatch(/^Started job 1.*\nName\?$/);
    expect(results[1]).toBe("Job 1 has ended (exit code 0).\nName? 张三\nHello, 张三");
    expect(all("changes").flatMap(({ files }) => files.map(({ path }) => path))).toEqual(["name.txt"]);
  });

  test("gives each line of the Node REPL once, without its redrawing", async () => {
    const { results } = await run([start("node"), type("const a = 6\na * 7\n"), type("\x04")]);
    expect(results[1]).toBe("Job 1 waits for input.\n> const a = 6\nundefined\n> a * 7\n42\n>");
    expect(results[2]).toContain("has ended (exit code 0)");
  });

  test("keeps all the lines that scroll off the screen, also around a full-screen program", async () => {
    const script = "seq 120; read a; printf '\\033[?1049hMENU'; read b; printf '\\033[?1049l'; seq 121 3000";
    const { results } = await run([start(script), type("\n"), type("\n")]);
    const numbers = (text) => text.match(/^\d+$/gm).map(Number);
    expect(numbers(results[0])).toEqual(Array.from({ length: 120 }, (_, i) => i + 1));
    expect(results[1]).toMatch(/Full screen.*MENU/s);
    expect([numbers(results[2])[0], numbers(results[2]).at(-1)]).toEqual([121, 3000]);
  });

  test("masks a secret that the terminal has wrapped", async () => {
    const secret = "k7Qw2mZp9Xc4Vb8Nn3Lr6Ty1";
    const files = { ".env": `SERVICE_TOKEN=${secret}\n` };
    const { results } = await run([start("printf '%175s' ''; cat .env; read a")], { files });
    expect(results[0]).toContain("SERVICE_TOKEN=");
    for (const half of [secret.slice(0, 8), secret.slice(-8)]) expect(results[0]).not.toContain(half);
  });

  test("asks about input although a rule allowed the program, and offers no rule for it", async () => {
    const options = { mode: "ask", allow: ["bash --norc"], approve: YES };
    const { asked, work } = await run([start("bash --norc"), type("echo a"), type("b\n\x03")], options);
    const card = cardFor(asked[1], [work.root], "en");
    expect(asked.map(({ effect }) => effect.kind)).toEqual(["input", "input"]);
    expect(card.subject).toBe("b⏎\n^C");
    expect(card.notes).toContain("Already typed on this line: echo a");
    expect(card.choices.map(({ key }) => key)).toEqual(["y", "n", "t"]);
  });

  test("applies a deny rule to a line that is typed in pieces", async () => {
    const config = '[permissions]\ndeny = ["touch"]\n';
    const { statuses } = await run([start("bash --norc"), type("tou"), type("ch x\n")], { config });
    expect(statuses()).toEqual(["ok", "ok", "denied"]);
  });

  test("says why nothing can be typed", async () => {
    const background = call("run_command", { command: "sleep 30", background: true });
    const { results } = await run([background, type("a\n"), start("read a"), type("a\nb\n", 2), type("c\n", 2)]);
    expect(results[1]).toContain("has no terminal");
    expect(results[3]).toContain("only 1 of 2 lines were typed");
    expect(results[4]).toContain("has ended, so nothing was typed");
  });

  test.runIf(process.platform === "linux")("is not inherited by later commands", async () => {
    const list = "ls -l /proc/self/fd/";
    const { results } = await run([start("read a"), call("run_command", { command: list }), start(list)]);
    for (const result of results.slice(1)) {
      expect(result).toContain("0 -> ");
      expect(result).not.toContain("ptmx");
    }
  });

  test("hides what the user types, also when the program repeats it later", async () => {
    const script = 'read -p "Word: " word; echo "SEEN $word"; read -p "More? " a; echo "again $word"';
    const it = await bench([start(script), DONE, type("\n"), DONE], { mode: "full" });
    await it.say();
    const { terminal } = it.conversation.jobs.all[0];
    terminal.takeOver();
    terminal.typeAsUser("opem\x7fn sesame\r");
    await expect.poll(() => terminal.readScreen()).toContain("More?");
    await terminal.giveBack();
    await it.say();
    expect(it.all("result")[1].text).toMatch(/had the keyboard.*\nMore\?\nagain \[typed by the user\]$/);
    expect(JSON.stringify(it.events)).not.toMatch(/sesame|SEEN open/);
  });

  test("stages one hunk with git add -p", async () => {
    const lines = Array.from({ length: 20 }, (_, i) => `line ${i}\n`).join("");
    const change = "git init -q && git add a.txt && perl -pi -e 's/^line (1|18)$/new $1/' a.txt";
    const calls = [call("run_command", { command: change }), start("git add -p"), type("n\ny\n")];
    const { work } = await run(calls, { files: { "a.txt": lines } });
    const staged = execFileSync("git", ["show", ":a.txt"], { cwd: work.root, encoding: "utf8" });
    expect(staged.match(/new \d+/g)).toEqual(["new 18"]);
  });

  test.runIf(sandboxStarts && process.platform === "linux")(
    "stays in the sandbox, where Ctrl+C reaches only the program",
    async () => {
      const calls = [start("bash --norc"), type("touch ~/escaped; touch made\n"), type("cat\n\x03"), type("exit 4\n")];
      const { results, statuses, work, home } = await run(calls, { mode: "auto" });
      expect(statuses()).toEqual(["ok", "ok", "ok", "ok"]);
      expect({ made: work.has("made"), escaped: home.has("escaped") }).toEqual({ made: true, escaped: false });
      expect(results[3]).toContain("exit code 4");
    },
  );
});
