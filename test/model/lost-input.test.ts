import { expect, test } from "vitest";
import { windowIfTruncated } from "../../src/model/lost-input.ts";

const promptWith = (message) => ({ system: "", tools: [], messages: [{ role: "user", ...message }] });

test("a token count near a power of two means truncation only if the text alone is much longer", () => {
  const reply = { usage: { input: 1020 } };
  const image = promptWith({ text: "word ".repeat(800), images: ["one", "two"] });
  const long = promptWith({ text: "word ".repeat(8000) });
  expect({ image: windowIfTruncated(image, reply, "m"), long: windowIfTruncated(long, reply, "m") }).toEqual({
    image: undefined,
    long: 1024,
  });
});
