import fc from "fast-check";
import { expect, test } from "vitest";
import { MODES } from "../../src/core/events/decision.ts";
import { DANGEROUS, REFUSED, verdictOn } from "./context.ts";

const quoted = (text) => `'${text.replaceAll("'", "'\\''")}'`;
const RANK = { allow: 0, ask: 1, deny: 2 };
const joint = fc.constantFrom("; ", " && ", " || ", " | ", "\n");
const mode = fc.constantFrom(...MODES);
const soup = fc
  .array(
    fc.constantFrom(
      ..."echo ls npm run if time export a=b tool:a ! { } ' \" \\ $ # ; & | ( ) * ~ = 中 -x".split(" "),
      " ",
      " ",
      " ",
      "\n",
    ),
  )
  .map((pieces) => pieces.join(""));

const HIDINGS = [
  (line) => `echo a && ${line}`,
  (line) => `echo "$( ${line}\n)"`,
  (line) => `A=$( ${line}\n) echo`,
  (line) => `echo <( ${line}\n)`,
  (line) => `echo $\{A:-$( ${line}\n)}`,
  (line) => `( ${line}\n)`,
  (line) => `if echo; then ${line}\nfi`,
  (line) => `for a in b; do ${line}\ndone`,
  (line) => `sh -c ${quoted(line)}`,
  (line) => `env A=1 nohup bash -lc ${quoted(line)}`,
  (line) => `eval ${quoted(line)}`,
];
const hidden = (lines) =>
  fc
    .tuple(fc.constantFrom(...lines), fc.array(fc.constantFrom(...HIDINGS), { maxLength: 2 }))
    .map(([line, hidings]) => hidings.reduce((inner, hide) => hide(inner), line));

const holds = (...parts) => fc.assert(fc.property(...parts), { numRuns: 500 });

test("a command without a rule is never allowed, however it is nested", () => {
  holds(hidden(["touch a"]), (line) => {
    expect(verdictOn(line, { allow: ["echo"] }).action).toBe("ask");
  });
});

test("a dangerous command asks, however it is nested", () => {
  holds(hidden(DANGEROUS.map(([line]) => line)), (line) => {
    expect(verdictOn(line, { mode: "auto", sandboxReady: true })).toMatchObject({ action: "ask", reason: "dangerous" });
  });
});

test("a refused command is refused, however it is nested", () => {
  holds(hidden(REFUSED), mode, (line, mode) => {
    expect(verdictOn(line, { mode })).toMatchObject({ action: "deny", reason: "refused" });
  });
});

test("quoted text is only an argument, whatever it says", () => {
  holds(fc.oneof(soup, fc.string(), fc.constantFrom(...REFUSED)), (text) => {
    expect(verdictOn(`echo ${quoted(text)}`, { allow: ["echo"] }).action).toBe("allow");
  });
});

test("a line is as strict as its strictest part", () => {
  const part = fc.constantFrom("echo a", "ls", "cd src", "rm -r a", "reboot", "echo $A", "git push");
  holds(part, joint, part, mode, (first, between, second, mode) => {
    const rank = (line) => RANK[verdictOn(line, { mode, allow: ["echo"], deny: ["git push"] }).action];
    expect(rank(first + between + second)).toBe(Math.max(rank(first), rank(second)));
  });
});

test('the rules offered for "always" allow that line, but not the line with more commands added', () => {
  const words = fc.array(fc.oneof(soup, fc.constantFrom("npm", "run", "if", "time", "export", "a=b", "$")), {
    minLength: 1,
    maxLength: 4,
  });
  holds(
    fc.oneof(
      soup,
      words.map((list) => list.map(quoted).join(" ")),
    ),
    (line) => {
      const { action, rules } = verdictOn(line);
      fc.pre(action === "ask" && rules !== undefined);
      expect(verdictOn(line, { allow: rules }).action).toBe("allow");
      expect(verdictOn(`touch a; ${line}`, { allow: rules }).action).toBe("ask");
    },
  );
});

test("any text gets a verdict, and plan mode allows none", () => {
  holds(fc.oneof(soup, fc.string({ unit: "binary" })), (line) => {
    expect(verdictOn(line, { mode: "plan", allow: ["echo"] })).toMatchObject({ action: "ask", reason: "planMode" });
  });
});
