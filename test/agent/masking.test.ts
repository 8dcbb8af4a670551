import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { attachmentsIn } from "../../src/agent/attachments.ts";
import { conversationDiff } from "../../src/agent/undo.ts";
import { adoptPlan } from "../../src/agent/workflow.ts";
import { call, DONE, KEY, shell } from "../support/endpoint.ts";
import { bench, read, together, YES } from "./bench.ts";

const SECRET = "q7Zp2Lx9Vt4Kc8Rw1Ny6Hb3M";
const files = { ".env": `TOKEN=${SECRET}\nUSER=postgres\n` };
const config = "[context.tool_result]\nmax_inline_chars = 1000";

/** All that left the agent: to the model, the disk and the screen. */
const shownBy = ({ agent, endpoint, asked }) =>
  JSON.stringify([endpoint.requests.map(({ raw }) => raw), agent.journal.read(), asked, conversationDiff(agent)]);

test("a secret is masked in results, live output, diffs and cards", async () => {
  const edit = call("edit_file", { path: ".env", old_text: "postgres", new_text: "admin" });
  const script = [together(read(".env"), read("key.txt"), shell("cat .env | tee copy; sleep 0.3"), edit), DONE];
  const it = await bench(script, { files: { ...files, "key.txt": KEY }, approve: YES });
  const deltas = [];
  it.agent.deltas.listen((delta) => deltas.push(delta));
  await it.say();
  expect(it.all("result")).toMatchObject(Array(4).fill({ status: "ok", masked: true }));
  expect(it.endpoint.results[0]).toBe("1\tTOKEN=[masked:TOKEN]\n2\tUSER=postgres");
  expect(shownBy(it) + JSON.stringify(deltas)).not.toMatch(new RegExp(`${SECRET}|${KEY}`));
  expect(it.work.text(".env")).toBe(`TOKEN=${SECRET}\nUSER=admin\n`);
});

test("a secret is masked wherever the user types it", async () => {
  const answers = [
    { allowed: true, command: `echo ${SECRET}` },
    { allowed: false, comment: SECRET },
  ];
  const it = await bench([together(shell("true"), shell("true")), DONE, DONE], {
    files: { ...files, "AGENTS.md": SECRET },
    config: "[context]\nkeep_recent_messages = 0",
    approve: async () => answers.shift(),
  });
  await it.agent.send({ text: SECRET, brief: SECRET, attachments: [{ name: "note", text: SECRET }] });
  adoptPlan(it.agent, SECRET, [SECRET]);
  expect(await it.agent.compact(SECRET)).toBe("compacted");
  expect(shownBy(it)).not.toContain(SECRET);
});

test("a secret that a command has only just made is masked", async () => {
  const it = await bench([shell("cp seed .env; cat .env"), DONE], { files: { seed: files[".env"] }, mode: "full" });
  await it.say();
  expect(shownBy(it)).not.toContain(SECRET);
});

test("no part of a secret survives a cut, or reaches an overflow file", async () => {
  const long = SECRET.repeat(300);
  const it = await bench([shell("cat long"), DONE], { files: { ...files, long }, config, mode: "full" });
  await it.agent.send({ text: "Go.", attachments: attachmentsIn("@long", it.agent.workshop, () => {}) });
  const kept = readFileSync(/ (\/\S+\.txt)/.exec(it.endpoint.results[0])[1], "utf8");
  expect(shownBy(it) + kept).not.toMatch(/q7Zp|Hb3M/);
});

test.each(["[masked:TOKEN]", "\\u005bmasked:TOKEN]"])("the mask %s is never written to a file", async (mask) => {
  const answer = call("write_file", `{"path":".env","content":"TOKEN=${mask}"}`);
  const { say, work, statuses } = await bench([answer, DONE], { files, mode: "full" });
  await say();
  expect([statuses(), work.text(".env")]).toEqual([["failed"], files[".env"]]);
});
