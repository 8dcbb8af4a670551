import { expect, test } from "vitest";
import { cast, delegate, read, together, write } from "../../support/bench.ts";
import { DONE, shell } from "../../support/endpoint.ts";
import { rehearsalWorks } from "../../support/sandbox.ts";
import { ctrl, ESC, open, UP } from "./screen.ts";

const LONG = Array.from({ length: 40 }, (_, i) => `line ${i + 1}\n`).join("");
const SMALL = { columns: 80, rows: 24 };

test("the review moves by hunk and file, reverts, comments, opens the editor and says why", async () => {
  const script = [
    {
      text: "Renaming.",
      ...together(shell("sed -i 's/line 3$/THREE/; s/line 35/LATE/' a.txt"), write("b.txt", "new\n")),
    },
    DONE,
    { text: "Heeded." },
  ];
  const env = { EDITOR: `sh -c 'echo "$@" > "$HOME/opened"' editor` };
  const { ui, work, here, endpoint } = await open(script, {
    ...SMALL,
    env,
    args: ["--mode", "full"],
    files: { "a.txt": LONG },
  });
  await ui.say("Tidy up");
  await ui.idle("All done.");
  await ui.say("/diff");
  expect(await ui.until("hunk 1/2")).toMatch(/M a.txt +\+2 −2.*A b.txt +\+1.*▸ +3 \+ THREE/s);
  await ui.press("w");
  await ui.until(/Request: Tidy up.*Renaming/s);
  await ui.press(ESC, "n", "x");
  await ui.until("hunk 1/1");
  expect(work.text("a.txt")).toBe(LONG.replace("line 3\n", "THREE\n"));
  await ui.press("u");
  await ui.until(/▸ +35 \+ LATE/);
  await ui.press("e");
  await ui.until(() => here.home.has("opened") && ui.text.includes("LATE"));
  await ui.until(() => here.home.text("opened") === `+35 ${work.path("a.txt")}\n`);
  await ui.until("n p hunk");
  await ui.press("n", "c");
  await ui.until(/1 \+ new.*comment on b.txt:1/s);
  await ui.say("Needed?");
  await ui.press(ESC);
  await ui.until("Enter sends your comments");
  await ui.press("\r");
  await ui.idle("Heeded.");
  expect(endpoint.last.raw).toContain("b.txt:1: Needed?");
});

test("r in the trace goes back to just before a step", async () => {
  const { ui, work } = await open([write("a", "x"), write("b", "x"), DONE]);
  await ui.say("Go");
  await ui.idle("All done.");
  await ui.press(ctrl("t"), UP, UP, "r");
  await ui.until("just before write_file b?");
  await ui.press("b");
  await ui.idle("earlier steps of this turn are kept");
  expect([work.has("a"), work.has("b")]).toEqual([true, false]);
});

test.skipIf(!rehearsalWorks)("Esc ends a rehearsal and not the turn, and the next one fills the card", async () => {
  const files = { "go.sh": "rm a.txt; echo started; [ -e quick ] || sleep 60", "a.txt": "old text\n" };
  const { ui, work } = await open([shell("sh go.sh"), DONE], { ...SMALL, files });
  await ui.say("Go");
  await ui.answer("r");
  await ui.until("│ started");
  await ui.press(ESC);
  await ui.until("rehearsal was stopped");
  work.write("quick", "");
  await ui.answer("r");
  await ui.until("Deletes 1: a.txt");
  await ui.answer("d");
  await ui.until("- old text");
  await ui.press(ESC);
  await ui.answer("n");
  await ui.idle("All done.");
  expect(work.has("a.txt")).toBe(true);
});

test("three subagents at work can each be followed on a small screen, and Esc stops them", async () => {
  const names = ["A", "B", "C"];
  const own = names.map((name) => [`Look at ${name}`, [read("x"), read(`${name}.txt`), { stall: true }]]);
  const script = cast({ Go: [together(...own.map(([task]) => delegate(task)))], ...Object.fromEntries(own) });
  const { ui } = await open(script, { ...SMALL, files: { "A.txt": "", "B.txt": "", "C.txt": "", x: "" } });
  await ui.say("Go");
  await ui.until(/Look at A.*A\.txt.*Look at B.*B\.txt.*Look at C.*C\.txt.*3 subagents/s);
  await ui.press(ESC);
  expect((await ui.idle("Interrupted.")).match(/Look at . {2}interrupted/g).length).toBeGreaterThan(1);
});
