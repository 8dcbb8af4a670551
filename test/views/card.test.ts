import { resolve } from "node:path";
import { expect, test } from "vitest";
import { cardFor, cardText } from "../../src/views/card.ts";
import { consentTexts } from "../../src/views/texts/consent.ts";

const WORKSPACE = resolve("/project");
const ASK = { action: "ask", reason: "noRule", mode: "ask" };
const card = (effect, more) =>
  cardFor({ call: "a", tool: "t", args: {}, effect, verdict: ASK, ...more }, [WORKSPACE], "en");
const running = (line, verdict) => card({ kind: "command", line }, { verdict: { ...ASK, ...verdict } });
const file = (kind, name, named = name) => ({ kind, path: resolve(WORKSPACE, name), named: resolve(WORKSPACE, named) });

test.each([
  ["a change of direction", "ls \u202egpj", "ls ⟨U+202E⟩gpj"],
  ["a zero-width space", "l\u200bs", "l⟨U+200B⟩s"],
  ["an escape code and a carriage return", "a\x1b[2K\rb", "a⟨U+001B⟩[2K⟨U+000D⟩b"],
  ["a tag character", "a\u{e0041}", "a⟨U+E0041⟩"],
  ["padding", `a${" ".repeat(17)}b`, "a ⟨17 blanks⟩ b"],
  ["empty lines", "a\n\n \n\nb", "a\n⟨3 empty lines⟩\nb"],
  ["ordinary text, unchanged", "echo 你好\n\n\tls", "echo 你好\n\n\tls"],
])("a command shows %s", (_, line, shown) => {
  expect(running(line).subject).toBe(shown);
});

test("hidden characters are shown in a command part, a rule, a path, a link, a diff and a tool's arguments", () => {
  const hiding = "a\u202eb";
  const parts = [
    { ...ASK, text: hiding },
    { ...ASK, text: "ls" },
  ];
  const cards = [
    running("x", { parts }),
    running("x", { rules: [hiding] }),
    card(file("read", hiding)),
    card(file("read", "x", hiding)),
    card(file("write", "x"), { diff: `+${hiding}\r\n` }),
    card({ kind: "external" }, { args: { query: hiding } }),
  ];
  for (const text of cards.map(cardText)) {
    expect(text).toContain("a⟨U+202E⟩b");
    expect(text).not.toMatch(/\u202e|\r|U\+000D/);
  }
});

test("each part of a command has a verdict, and the whole has one only if its reason differs", () => {
  const parts = [
    { text: "ls", action: "allow", reason: "harmless" },
    { ...ASK, text: "make" },
  ];
  const verdicts = (reason) =>
    running("ls; make", { parts, reason }).verdicts.map(({ text, action, risky }) => [text, action, risky]);
  const ofParts = [
    ["ls", "allow", false],
    ["make", "ask", false],
  ];
  expect(verdicts("noRule")).toEqual(ofParts);
  expect(verdicts("leavesSandbox")).toEqual([["", "ask", true]]);
});

test("the notes say what follows from a yes", () => {
  expect(card(file("write", "x"), { diff: "" }).notes).toEqual([consentTexts.undoable.en]);
  expect(card(file("write", "../project-2/x")).notes).toEqual([consentTexts.noPreview.en, consentTexts.undoable.en]);
  expect(card(file("read", "x")).notes).toEqual([consentTexts.goesToModel.en]);
  expect(running("ls", { sandboxed: true }).notes[0]).toContain(consentTexts.sandboxed.en);
  expect(running("ls").notes[0]).toContain(consentTexts.unsandboxed.en);
});

test("a card that offers the sandbox says that yes runs the command without it", () => {
  const { notes } = card({ kind: "command", line: "ls" }, { sandbox: { hosts: [], folders: [] } });
  expect(notes[0]).toContain('"yes" runs it without the sandbox');
});

test("a card for a secret file says that known secrets stay masked", () => {
  const verdict = { ...ASK, reason: "secret" };
  expect(card(file("read", ".env"), { verdict }).notes).toContain(consentTexts.staysMasked.en);
  expect(running("cat .env", verdict).notes).toContain(consentTexts.staysMasked.en);
  expect(running("cat a").notes).not.toContain(consentTexts.staysMasked.en);
});
