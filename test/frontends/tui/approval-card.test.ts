import { expect, onTestFinished, test, vi } from "vitest";
import { Approval } from "../../../src/frontends/tui/state/approval.ts";
import { cardFor } from "../../../src/views/card.ts";

const REQUEST = {
  call: "1",
  tool: "run_command",
  args: {},
  effect: { kind: "command", line: "touch made" },
  verdict: { action: "ask", reason: "noRule", mode: "ask" },
};
const Y = { name: "y", text: "y" };

/** Each move is a wait in milliseconds, a key, or the name of something that happens to the card. */
function answersTo(moves) {
  vi.useFakeTimers({ toFake: ["performance"] });
  onTestFinished(() => void vi.useRealTimers());
  vi.advanceTimersByTime(1);
  const answers = [];
  const card = new Approval(cardFor(REQUEST, ["/work"], "en"), ({ label }) => answers.push(label));
  for (const move of moves) {
    if (typeof move === "number") vi.advanceTimersByTime(move);
    else if (move === "draw") card.show(80, 20);
    else if (move === "hide") card.hide();
    else card.press(move, move.draft ?? false);
  }
  return answers;
}

test.each([
  ["a key after a still moment answers", ["draw", 500, Y], ["yes"]],
  ["a key that was typed ahead does not", ["draw", 100, Y], []],
  ["nor does Enter", ["draw", 100, { name: "enter", text: "" }], []],
  ["nor a key before the card was drawn", [5000, Y], []],
  ["nor one in the middle of a sentence", ["draw", 300, { name: "m", text: "m" }, 300, Y], []],
  ["nor one of a burst", ["draw", 500, { ...Y, burst: true }], []],
  ["nor one while a draft has the keys", ["draw", 500, { ...Y, draft: true }], []],
  ["nor one just after the card came back into view", ["draw", 500, "hide", "draw", 100, Y], []],
])("%s", (_, moves, answers) => {
  expect(answersTo(moves)).toEqual(answers);
});
