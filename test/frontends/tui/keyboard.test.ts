import { PassThrough } from "node:stream";
import { setImmediate } from "node:timers/promises";
import fc from "fast-check";
import { expect, test } from "vitest";
import { Keyboard } from "../../../src/frontends/tui/input/keyboard.ts";
import { keysIn } from "../../../src/frontends/tui/input/keys.ts";

async function read(chunks) {
  const terminal = Object.assign(new PassThrough(), { setRawMode: () => terminal });
  const keyboard = new Keyboard(terminal).setRawMode(true);
  const wheel = [];
  keyboard.wheel.listen(({ name }) => wheel.push(name));
  for (const chunk of chunks) {
    terminal.write(chunk);
    await setImmediate();
  }
  return { text: keyboard.read() ?? "", wheel };
}

test.each([
  ["the keypad's digits and signs", "\x1b[57407u\x1b[57399;129u\x1b[57409u\x1b[57413u", "80.+"],
  ["the keypad's Enter", "\x1b[57414u", "\r"],
  ["Shift and the keypad's Enter", "\x1b[57414;2u", "\x1b[13;2u"],
  ["Ctrl+C in a Cyrillic layout", "\x1b[1089::99;5u", "\x1b[99;5u"],
  ["Ctrl+A in a French layout, which stays A", "\x1b[97::113;5u", "\x1b[97;5u"],
  ["Ctrl+T with Caps Lock on", "\x1b[116;69u", "\x1b[116;5u"],
  ["xterm's Shift+Enter", "\x1b[27;2;13~", "\x1b[13;2u"],
  ["arrows and text", "a\x1b[A中", "a\x1b[A中"],
  ["a paste that holds such forms", "\x1b[200~\x1b[57407u\x1b[201~", "\x1b[200~\x1b[57407u\x1b[201~"],
])("%s", async (_, sent, wanted) => {
  expect((await read([sent])).text).toBe(wanted);
});

test("the wheel scrolls, and a click types nothing", async () => {
  expect(await read(["a\x1b[<64;1;1M\x1b[<0;5;", "5M\x1b[<0;5;5m\x1b[<65;1;1Mb"])).toEqual({
    text: "ab",
    wheel: ["wheelup", "wheeldown"],
  });
});

test("a paste arrives whole, however it is split across reads", async () => {
  const pieces = fc.array(fc.constantFrom("a", "中", "\r", "\x1b", "[201", "\x1b[20"), { maxLength: 20 });
  await fc.assert(
    fc.asyncProperty(pieces, fc.integer({ min: 1, max: 9 }), async (parts, size) => {
      const rest = `00~${parts.join("")}\x1b[201~x`;
      const chunks = ["\x1b[2", ...rest.match(new RegExp(`.{1,${size}}`, "gs"))];
      expect((await read(chunks)).text).toBe(`\x1b[2${rest}`);
    }),
    { seed: 19, numRuns: 100 },
  );
});

test.each(["constructor", "__proto__", "toString"])("%s is a word like any other", (word) => {
  expect(keysIn(word, {})).toMatchObject([{ name: "text", text: word }]);
});
