import { expect, test } from "vitest";
import { call, DONE, shell } from "../../support/endpoint.ts";
import { tempFolder } from "../../support/folder.ts";
import { ctrl, ESC, lastMessage, open, paste, show } from "./screen.ts";

const FULL = ["--mode", "full"];

async function openWith(config, script) {
  const { ui: first, ...rest } = await open(script);
  first.kill();
  const home = tempFolder({ "config.toml": config });
  const ui = show(rest.here, { env: { REINS_HOME: home.root } });
  await ui.until("›");
  return { ui, ...rest };
}

test("the trace keeps a file's name and a symbol, and the chat shows what a command changed", async () => {
  const path = "packages/middleware/src/rate-limit/stores/memory-store.js";
  const script = [call("read_file", { path, symbol: "add" }), shell("rm old*; echo two > a*.txt"), DONE];
  const files = { [path]: "function add() {}\n", "old.txt": "x\n", "a.txt": "one\n" };
  const { ui } = await open(script, { args: FULL, files });
  await ui.say("Go");
  const text = await ui.idle("Receipt");
  expect(text).toMatch(/│ ✓ read_file .*memory-store\.js#add/);
  expect(text).toMatch(/✎ a\.txt {2}\+1 −1.*\n +1 - one.*\n +1 \+ two/);
  expect(text).toContain("✎ old.txt  deleted");
  expect(text).not.toMatch(/│ .*(\dms|model)/);
});

test("Ctrl+C clears a draft, and leaves the turn running", async () => {
  const { ui, work } = await open([shell("until [ -e go ]; do sleep 0.05; done"), DONE], { args: FULL });
  await ui.say("Wait");
  await ui.until("$ until");
  await ui.press("a draft", ctrl("c"));
  await ui.gone("a draft");
  work.write("go", "");
  expect(await ui.idle("All done.")).not.toContain("Interrupted");
});

test("@ completes a folder beside the workspace, one level at a time", async () => {
  const beside = tempFolder({ "my notes/style-guide.md": "TABS\n" });
  const { ui, endpoint } = await open([DONE]);
  await ui.press(`See @../${beside.root.split("/").at(-1)}/my`);
  await ui.until("my notes/");
  await ui.press("\t");
  await ui.until("style-guide.md");
  await ui.press("\t", "\r");
  await ui.idle("All done.");
  expect(endpoint.last.raw).toContain("TABS");
});

test("an image that is dropped in quotes after a typed @ is attached, and Tab opens a folded paste", async () => {
  const { ui, endpoint, work } = await open([DONE]);
  work.write("a b.png", Buffer.from("89504e470d0a1a0a0000000d49484452000000010000000108060000001f15c489", "hex"));
  await ui.press("@", paste(`'${work.path("a b.png")}' `), paste("line\n".repeat(9)));
  await ui.until("Tab opens the paste");
  await ui.press("\t", "\x7f", "\x7f", "k", "\r");
  await ui.idle("All done.");
  expect(endpoint.last.raw).toContain("data:image/png");
  expect(endpoint.last.raw).toContain("line\\nlink");
});

test("keys can be rebound, and the input has a vim mode", async () => {
  const config = '[screen]\nvim = true\n[keys]\nsend = "Ctrl+J"\nnewline = "Enter"\ntrace = "alt+t"\n';
  const { ui, endpoint } = await openWith(config, [DONE]);
  await ui.until("Alt+T trace");
  await ui.press("one", "\r", "bad two", ESC);
  await ui.until("NORMAL");
  await ui.press("0", "d", "w", ctrl("j"));
  await ui.idle("All done.");
  expect(lastMessage(endpoint)).toBe("one\ntwo");
});

test("a resume goes back to the conversation's model, unless --model is given", async () => {
  const { ui, here, endpoint } = await open([DONE, DONE], { args: ["--model", "chosen"] });
  await ui.say("One");
  await ui.idle("All done.");
  await ui.press(ctrl("d"));
  await ui.exited;
  const again = show(here, { args: ["-c"] });
  await again.until("continues with chosen");
  await again.say("Two");
  await again.until(() => endpoint.requests.length === 2);
  expect(endpoint.last.body.model).toBe("chosen");
  await show(here, { args: ["-c", "--fork", "--model", "other"] }).until("other @");
});
