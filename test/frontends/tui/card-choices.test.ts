import { existsSync } from "node:fs";
import { expect, test } from "vitest";
import { bench, together, write } from "../../support/bench.ts";
import { DONE, shell } from "../../support/endpoint.ts";
import { sandboxStarts } from "../../support/sandbox.ts";
import { ctrl, open, show } from "./screen.ts";

test("at 80x24 an ordinary card takes at most 8 rows, and ? explains it", async () => {
  const { ui } = await open([shell("npm test | tail -5"), DONE], { columns: 80, rows: 24 });
  await ui.say("Test");
  const text = await ui.until("? explains");
  expect(/╭.*╯/s.exec(text)[0].split("\n").length).toBeLessThanOrEqual(8);
  await ui.answer("?");
  expect(await ui.until("undo restores")).toContain("no rule yet");
});

test("accepting the rest covers this turn's ordinary edits, and no others", async () => {
  const script = [
    write("a", "1"),
    together(write("b", "2"), write(".reins/config.toml", "")),
    DONE,
    write("c", "3"),
    DONE,
  ];
  const it = await bench(script, { mode: "review", approve: async () => ({ allowed: true, all: true }) });
  await it.say();
  await it.say();
  expect(it.asked.map(({ args }) => args.path)).toEqual(["a", ".reins/config.toml", "c"]);
});

test.runIf(sandboxStarts)("plan mode's sandbox asks once, reads, and changes nothing", async () => {
  const script = [shell("cat a; touch first"), shell("echo x > a; touch second; echo t > /tmp/t; cat /tmp/t a"), DONE];
  const approve = async () => ({ allowed: true, sandbox: true });
  const it = await bench(script, { mode: "plan", files: { a: "kept\n" }, approve });
  await it.say();
  expect(it.asked).toHaveLength(1);
  expect(it.all("result").at(-1).text).toContain("t\nkept");
  expect(["first", "second"].filter((name) => existsSync(it.work.path(name)))).toEqual([]);
  expect(it.conversation.agent.permissions.modeInEffect).toBe("plan");
});

test.runIf(sandboxStarts)("a resume offers the sandbox again, and does not choose it unasked", async () => {
  const { ui, here } = await open([shell("touch a"), DONE]);
  await ui.say("Go");
  await ui.answer("s");
  await ui.idle("All done.");
  await ui.press(ctrl("d"));
  await ui.exited;
  const again = show(here, { args: ["-c"] });
  expect(await again.until("in the sandbox again")).not.toContain("ask + sandbox");
  await again.press("\r");
  await again.until("ask + sandbox");
});
