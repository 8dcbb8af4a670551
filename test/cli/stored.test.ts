import { renameSync } from "node:fs";
import { expect, test } from "vitest";
import { DONE, serve, shell } from "../support/endpoint.ts";
import { eventsIn, place } from "../support/program.ts";

async function stored(script) {
  const endpoint = await serve(script);
  const here = place(endpoint, { "old/sub/a.txt": "a" });
  const { stdout } = await here.run(["-w", "old", "--mode", "full", "--json", "-p", "Count the 苹果"]);
  return { endpoint, here, id: eventsIn(stdout)[0].id };
}

test("sessions --search finds a text in any letter case, and says when none holds it", async () => {
  const { here, id } = await stored([{ text: "There are SEVEN." }]);
  const search = (text) => here.run(["-w", "old", "sessions", "--search", text]);
  expect((await search("seven")).stdout).toMatch(new RegExp(`^${id}.*There are SEVEN`, "s"));
  expect(await search("eight")).toMatchObject({ code: 1, stdout: "" });
});

test("export prints Markdown in which no output can end its block", async () => {
  const { here } = await stored([shell("echo '```'"), DONE]);
  const { stdout } = await here.run(["-w", "old", "export"]);
  expect(stdout).toMatch(/^# Count the 苹果.*````console\n\$ echo '```'\n```\n````\n\nAll done\.\n$/s);
});

test("a conversation is found by its id from a subfolder, and after its folder was renamed", async () => {
  const { here, endpoint, id } = await stored([DONE, DONE]);
  expect((await here.run(["export", id], { cwd: "old/sub" })).stdout).toContain("苹果");
  renameSync(here.work.path("old"), here.work.path("new"));
  expect((await here.run(["-w", "new", "--resume", id, "-p", "Again"])).code).toBe(0);
  expect(endpoint.last.raw).toMatch(/苹果.*The folder has moved.*Again/s);
});

test("undo and redo follow a folder that is renamed and renamed back, and not a new folder beside it", async () => {
  const { here } = await stored([shell("rm sub/a.txt"), DONE]);
  renameSync(here.work.path("old"), here.work.path("new"));
  here.work.write("other/b.txt", "b");
  expect((await here.run(["-w", "other", "undo"])).code).toBe(1);
  expect((await here.run(["-w", "new", "undo"])).code).toBe(0);
  expect(here.work.text("new/sub/a.txt")).toBe("a");
  renameSync(here.work.path("new"), here.work.path("old"));
  expect((await here.run(["-w", "old", "redo"])).code).toBe(0);
  expect(here.work.has("old/sub/a.txt")).toBe(false);
});
