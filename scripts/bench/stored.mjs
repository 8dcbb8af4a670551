// Large stores, made by repeating a turn that the program itself has logged.
import { readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { call } from "../support/endpoint.mjs";
import { sourceText, stage, TASK, tempFolder } from "../support/stage.mjs";

export const ANSWER =
  "The **totals** are summed in `source.js`:\n\n- one function a line\n- each adds its own number\n";

/** A turn is four messages (question, call, result, answer) and five rows of the trace. */
async function withOneTurn() {
  const script = (step) => (step === 0 ? call("read_file", { path: "source.js" }) : { text: ANSWER });
  const staged = await stage(script, { work: tempFolder({ "source.js": sourceText(30) }) });
  await staged.run(TASK);
  return [staged, readFileSync(staged.log, "utf8").trim().split("\n").map(JSON.parse)];
}

const asLog = (events) => events.map((event, i) => `${JSON.stringify({ ...event, seq: i + 1 })}\n`).join("");

/** A stage with one conversation, of at least so many `events` or `turns`. `restore` drops what a run has added. */
export async function withLongConversation({ events: count, turns }) {
  const [staged, events] = await withOneTurn();
  const start = events.findIndex(({ type }) => type === "user");
  const turn = events.slice(start);
  const copies = Array(turns ?? Math.ceil(count / turn.length)).fill(turn);
  const text = asLog([...events.slice(0, start), ...copies.flat()]);
  const restore = () => writeFileSync(staged.log, text);
  restore();
  return Object.assign(staged, { restore });
}

export async function withConversations(count) {
  const [staged, [session, ...rest]] = await withOneTurn();
  const folder = dirname(staged.log);
  for (let n = 1; n < count; n++) {
    const id = n.toString(16).padStart(12, "0");
    writeFileSync(join(folder, `${id}.jsonl`), asLog([{ ...session, id }, ...rest]));
  }
  return staged;
}
