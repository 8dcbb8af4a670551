import { readFileSync } from "node:fs";
import fc from "fast-check";
import { expect, test } from "vitest";
import { toHtml } from "../../src/features/trace/html.ts";
import { toOtlp } from "../../src/features/trace/otlp.ts";
import { takeBack } from "../../src/features/undo/actions.ts";
import { adoptPlan } from "../../src/features/workflow/workflow.ts";
import { Trace } from "../../src/views/trace.ts";
import { bench, read, reviewed, together, YES } from "../support/bench.ts";
import { call, DONE, KEY, refuse, shell } from "../support/endpoint.ts";

const SECRET = "q7Zp2Lx9Vt4Kc8Rw1Ny6Hb3M";
const files = { ".env": `TOKEN=${SECRET}\nUSER=postgres\n` };
const config = "[context.tool_result]\nmax_inline_chars = 1000";

/** All that left the conversation: to the model, the disk and the screen. */
const shownBy = async ({ conversation, endpoint, asked }) =>
  JSON.stringify([endpoint.requests.map(({ raw }) => raw), conversation.read(), asked, await reviewed(conversation)]);

test("a secret is masked in results, live output, diffs and cards", async () => {
  const edit = call("edit_file", { path: ".env", old_text: "postgres", new_text: "admin" });
  const script = [together(read(".env"), read("key.txt"), shell("cat .env | tee copy; sleep 0.3"), edit), DONE];
  const it = await bench(script, { files: { ...files, "key.txt": KEY }, approve: YES });
  const deltas = [];
  it.conversation.deltas.listen((delta) => deltas.push(delta));
  await it.say();
  expect(it.all("result")).toMatchObject(Array(4).fill({ status: "ok", masked: true }));
  expect(it.endpoint.results[0]).toBe("1\tTOKEN=[masked:TOKEN]\nUSER=postgres");
  expect((await shownBy(it)) + JSON.stringify(deltas)).not.toMatch(new RegExp(`${SECRET}|${KEY}`));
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
  await it.conversation.send({ text: SECRET, brief: SECRET, attachments: [{ name: "note", text: SECRET }] });
  adoptPlan(it.conversation, SECRET, [SECRET]);
  expect(await it.conversation.compact(SECRET)).toBe("compacted");
  expect(await shownBy(it)).not.toContain(SECRET);
});

test("a secret that a command has only just made is masked", async () => {
  const it = await bench([shell("cp seed .env; cat .env"), DONE], { files: { seed: files[".env"] }, mode: "full" });
  await it.say();
  expect(await shownBy(it)).not.toContain(SECRET);
});

test("no part of a secret survives a cut, or reaches an overflow file", async () => {
  const long = SECRET.repeat(300);
  const it = await bench([shell("cat long"), DONE], { files: { ...files, long }, config, mode: "full" });
  await it.conversation.send({ text: "Go.", attachments: await it.workspace.attach("@long") });
  const kept = readFileSync(/ (\/\S+\.txt)/.exec(it.endpoint.results[0])[1], "utf8");
  expect((await shownBy(it)) + kept).not.toMatch(/q7Zp|Hb3M/);
});

test.each(["[masked:TOKEN]", "\\u005bmasked:TOKEN]"])("the mask %s is never written to a file", async (mask) => {
  const answer = call("write_file", `{"path":".env","content":"TOKEN=${mask}"}`);
  const { say, work, statuses } = await bench([answer, DONE], { files, mode: "full" });
  await say();
  expect([statuses(), work.text(".env")]).toEqual([["failed"], files[".env"]]);
});

test("a secret that is planted in every kind of text is in no log, delta, request or export", async () => {
  const secrets = fc.stringMatching(/^[a-z]\d[A-Z][a-zA-Z0-9]{12,24}["!&<]?[a-z]\d$/);
  await fc.assert(
    fc.asyncProperty(secrets, fc.nat(12), async (secret, offset) => {
      // The offset moves the places at which the stream cuts it.
      const text = `${"x".repeat(offset)} ${secret} and ${secret}`;
      const calls = together(
        call("update_plan", { steps: [{ title: text, status: "todo" }] }),
        call("write_file", { path: "made.txt", content: text }),
        shell(`cat made.txt | tee '${secret}.txt'; sleep 0.1`),
        shell("true"),
        call("plugin", { text }),
        call(secret, {}),
        call("read_file", `{${text}`),
      );
      const script = [
        refuse(429, text, { "retry-after": "0" }),
        { ...calls, text, reasoning: text },
        { text: `<think>${text}</think>${text}` },
        { text },
        refuse(400, text),
      ];
      const answers = [{ allowed: true, always: true }, { allowed: false, comment: text }, { allowed: true }];
      const it = await bench(script, {
        files: { ".env": `DB_PASSWORD='${secret}'`, "AGENTS.md": text },
        config: '[context]\nkeep_recent_messages = 0\nsystem.role_file = "role.md"',
        homeFiles: { ".reins/role.md": text },
        approve: async () => answers.shift(),
      });
      const streamed = { text: "", reasoning: "", other: "" };
      it.conversation.deltas.listen((delta) => {
        streamed[delta.text ? delta.type : "other"] += delta.text ?? JSON.stringify(delta);
      });
      it.addTool("plugin", () => Promise.reject(new Error(text)), { description: text });
      it.conversation.waiting.push({ text });
      await it.conversation.send({ text, brief: text, attachments: [{ name: text, text }] });
      adoptPlan(it.conversation, text, [text]);
      await it.conversation.compact(text);
      await it.say(text);
      const diff = await reviewed(it.conversation);
      await takeBack(it.conversation, { from: it.conversation.turns()[0].seq });

      const trace = Trace.of(it.conversation.read());
      const exports = [toHtml(trace, it.conversation.session, "en"), toOtlp(trace, it.conversation.id, "0")];
      const requests = it.endpoint.requests.map(({ raw }) => raw);
      const shown = [readFileSync(it.fileOf(it.conversation.id), "utf8"), it.events, streamed, exports, diff, requests];
      expect(JSON.stringify(shown)).not.toContain(secret.slice(0, 15));
      expect(streamed.text).toContain(text.replaceAll(secret, "[masked:DB_PASSWORD]"));
      expect([it.all("setup").length, it.all("compaction").length]).toEqual([1, 1]);
    }),
    { numRuns: 6 },
  );
});
