import { once } from "node:events";
import { rmSync, statSync } from "node:fs";
import { dirname } from "node:path";
import fc from "fast-check";
import { expect, onTestFinished, test } from "vitest";
import { FORMAT_VERSION } from "../../src/core/events.ts";
import { LogFile, parseLog } from "../../src/session/storage/log-file.ts";
import { tempFolder } from "../support/folder.ts";
import { runApart, startApart } from "../system/apart.ts";

const user = (seq, text = `你好 ${seq}`) => ({ type: "user", text, seq, at: 1 });
const line = (event) => `${JSON.stringify(event)}\n`;
const parse = (text) => parseLog(Buffer.from(text), "log.jsonl");

function open(path, warnings = []) {
  const log = new LogFile(path, ({ en }) => warnings.push(en));
  onTestFinished(() => log.close());
  return log;
}

test("each event is written at once as one line, in a file that only the user can read", () => {
  const folder = tempFolder();
  const log = open(folder.path("deep/a.jsonl"));
  expect(folder.has("deep")).toBe(false);
  const events = [user(0), user(1, "two\nlines\0\u2028")];
  for (const event of events) log.append(event);
  expect(folder.text(log.path)).toBe(events.map(line).join(""));
  expect([log.saved, log.read()]).toEqual([true, { events, damaged: 0 }]);
  expect([log.path, dirname(log.path)].map((path) => statSync(path).mode & 0o777)).toEqual([0o600, 0o700]);
});

test("a log cut at any byte keeps its whole events, and takes new ones", () => {
  const folder = tempFolder();
  const events = [user(0), user(1), user(2)];
  const whole = Buffer.from(events.map(line).join(""));
  const property = fc.property(fc.nat(whole.length), (cut) => {
    const log = open(folder.write("a.jsonl", whole.subarray(0, cut)));
    log.claim();
    log.append(user(9));
    log.close();
    const intact = events.slice(0, Math.floor((cut + 1) / (whole.length / 3)));
    expect(parseLog(folder.bytes("a.jsonl"), "").events).toEqual([...intact, user(9)]);
  });
  fc.assert(property);
});

test.each([
  ["half a line", '{"type":"user","te\n', 1],
  ["JSON that is no event", "null\n[]\n{}\n", 3],
  ["an event without its text", line({ type: "user", seq: 1, at: 1 }), 1],
  ["a reply whose calls are no list", line({ type: "reply", text: "", calls: {}, usage: {}, seq: 1, at: 1 }), 1],
  ...["mode", "limits", "check", "proof", "receipt", "aside"].map((type) => [
    `a ${type} event without its fields`,
    line({ type, seq: 1, at: 1 }),
    1,
  ]),
  ["blank lines", "\n\r\n", 0],
  ["zeros", "\0\0\0", 0],
  ["half a line and zeros", '{"type":"us\0\0\0', 1],
  ["a byte order mark", "\ufeff", 0],
])("the events around %s are kept", (_, junk, damaged) => {
  expect(parse(line(user(0)) + junk + line(user(2)))).toEqual({ events: [user(0), user(2)], damaged });
});

test("a newer format is refused", () => {
  expect(() => parse(line({ type: "session", version: FORMAT_VERSION + 1 }))).toThrow(/log.jsonl .* newer version/);
});

test("a conversation has one writer, until it closes", () => {
  const path = tempFolder().path("abc.jsonl");
  const first = open(path);
  first.append(user(0));
  expect(() => open(path).claim()).toThrow("--resume abc --fork");
  first.close();
  const second = open(path);
  second.claim();
  expect(second.read().events).toEqual([user(0)]);
});

test("the lock of a killed writer is free at once", async () => {
  const path = tempFolder().path("abc.jsonl");
  const { child, ended } = startApart(`
    import { LogFile } from "./src/session/storage/log-file.ts";
    new LogFile("${path}", () => {}).append(${line(user(0))});
    console.log("ready");
    process.stdin.resume();`);
  await once(child.stdout, "data");
  const log = open(path);
  expect(() => log.claim()).toThrow("open in another Reins");
  child.kill("SIGKILL");
  await ended;
  log.claim();
  expect(log.read().events).toEqual([user(0)]);
});

test("when writing fails, it warns once, continues in memory, and writes the backlog later", () => {
  const folder = tempFolder({ store: "in the way" });
  const warnings = [];
  const log = open(folder.path("store/a.jsonl"), warnings);
  log.append(user(0));
  log.append(user(1));
  expect([log.saved, log.read().events, warnings]).toEqual([
    false,
    [user(0), user(1)],
    [expect.stringContaining("cannot be saved")],
  ]);
  rmSync(folder.path("store"));
  log.append(user(2));
  expect([log.saved, folder.text(log.path)]).toEqual([true, [user(0), user(1), user(2)].map(line).join("")]);
});

test("a disk that fills in the middle of a line loses and repeats nothing", async () => {
  const folder = tempFolder();
  const events = [user(0), user(1, "好".repeat(2000)), user(2)];
  const found = await runApart(
    `import { LogFile } from "./src/session/storage/log-file.ts";
    const log = new LogFile("${folder.path("a.jsonl")}", () => {});
    for (const event of ${JSON.stringify(events)}) log.append(event);
    console.log(JSON.stringify([log.saved, log.read()]));`,
    "-f 1",
  );
  expect(found).toEqual([false, { events, damaged: 0 }]);
  expect(parseLog(folder.bytes("a.jsonl"), "")).toEqual({ events: [user(0)], damaged: 1 });
});

test("an open conversation whose folder was deleted can still be read, and is stored again", () => {
  const folder = tempFolder();
  const log = open(folder.path("home/a.jsonl"));
  log.append(user(0));
  rmSync(dirname(log.path), { recursive: true });
  expect(log.read().events).toEqual([user(0)]);
  log.append(user(1));
  expect(folder.text(log.path)).toBe(line(user(0)) + line(user(1)));
});
