/** Numbers events from 1. One with no time happens when the one before it did. */
export function log(...bodies) {
  let now = 1000;
  return bodies.map((body, i) => {
    now = body.at ?? now;
    return { ...body, seq: i + 1, at: now };
  });
}

const event = (type, fields, more) => ({ type, ...fields, ...more });

export const user = (text, more) => event("user", { text }, more);
export const request = (more) => event("request", { model: "m", host: "api.test", tokens: 100 }, more);
export const reply = (more) => event("reply", { text: "", calls: [], usage: {} }, more);
export const asked = (call, more) => event("asked", { call }, more);
export const decision = (call, more) =>
  event("decision", { call, allowed: true, by: "user", mode: "ask", reason: "noRule" }, more);
export const result = (call, more) => event("result", { call, name: "run_command", status: "ok", text: "" }, more);
export const compaction = (more) =>
  event("compaction", { text: "so far", keepFrom: 1, pinned: [], before: 9000, after: 2000 }, more);
export const ended = (more) => event("ended", { reason: "done" }, more);

export const call = (id, name, args) => ({ id, name, arguments: JSON.stringify(args) });
export const command = (id, line) => call(id, "run_command", { command: line });
export const BUSY = { kind: "busy", message: "slow down" };

/** Four seconds: 1.5 in the model, 2 waiting for the user and 0.5 in a command. */
export const approvedTurn = () =>
  log(
    user("test it"),
    request(),
    reply({ at: 2000, calls: [command("a", "npm test")], usage: { input: 1000, output: 20 }, firstTokenMs: 250 }),
    asked("a"),
    decision("a", { at: 4000 }),
    result("a", { at: 4500, ms: 500, text: "3 passed" }),
    request(),
    reply({ at: 5000, text: "All pass.", usage: { input: 2000, cached: 500, output: 5 } }),
    ended(),
  );
