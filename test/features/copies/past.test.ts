import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { openNewCopy } from "../../../src/session/copies.ts";
import { takeBackIn } from "../../../src/snapshots/copies/take-back.ts";
import { bench, write } from "../../support/bench.ts";
import { DONE, shell } from "../../support/endpoint.ts";

test("a throwaway copy can be as of any step, move between steps, and leaves nothing behind", async () => {
  const script = [write("a", "1"), shell("echo 2 > a; mv old moved"), write("b", "3"), DONE];
  const { say, all, workspace, work } = await bench(script, { files: { old: "old" }, mode: "full" });
  await say();
  const steps = all("changes");
  const { store } = workspace.checkout.folders.at();
  const toPast = (some) => ({
    store,
    steps: some.map(({ record }) => ({ changes: store.record(record), byCommand: false })),
  });
  const past = toPast(steps.slice(1));
  const { checkout, copy, left, discard } = await openNewCopy(workspace.checkout, "check", { throwaway: true, past });
  const command = await checkout.shell.start("ls; cat a", { sandboxed: false });
  await command.exited;
  expect({ left, seen: command.output.preview.trim() }).toEqual({ left: [], seen: "a\nold\n1" });

  const { step } = takeBackIn(copy.top, copy.top, toPast(steps.slice(0, 1)));
  expect(existsSync(join(copy.top, "a"))).toBe(false);
  takeBackIn(copy.top, copy.top, { ...past, steps: [step] });
  expect(readFileSync(join(copy.top, "a"), "utf8")).toBe("1");
  await discard();
  expect([existsSync(copy.top), work.text("a"), work.text("moved")]).toEqual([false, "2\n", "old"]);
});
