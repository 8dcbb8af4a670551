import fc from "fast-check";
import { expect, test } from "vitest";
import { foldLibraryFrames } from "../../src/session/stack-frames.ts";

const OWN = [
  "    at total (/shop/cart.js:3:9)",
  "\tat com.shop.Cart.total(Cart.java:3)",
  '  File "/shop/cart.py", line 3, in total\n    return sum(prices)',
  "main.total(0x1)\n\t/shop/cart.go:3 +0x1d",
  "   4: shop::total\n             at ./src/cart.rs:3:9",
  "\tfrom /shop/cart.rb:3:in `total'",
];
const LIBRARY = [
  "    at run (node:internal/test:1:2)",
  "    at next (/shop/node_modules/a/index.js:1:2)",
  "\tat org.junit.Assert.fail(Assert.java:1)",
  '  File "/venv/lib/site-packages/a.py", line 1, in run\n    call()',
  "testing.tRunner(0x1)\n\t/go/src/testing/testing.go:1 +0x1",
  "   0: std::panicking::begin\n             at /rustc/1/panicking.rs:1:2",
  "\tfrom /gems/a.rb:1:in `run'",
];
const MESSAGES = ["Error: 总价不对", "", "expected 2 to be 3", "print(1)"];

test("folding keeps every message and every frame of the project, in any mix of traces and line endings", () => {
  const parts = fc.array(fc.constantFrom(...OWN, ...LIBRARY, ...MESSAGES), { maxLength: 30, size: "max" });
  const property = fc.property(parts, fc.constantFrom("\n", "\r\n"), (all, lineEnd) => {
    const text = all.join("\n").replaceAll("\n", lineEnd);
    const folded = foldLibraryFrames(text).replaceAll("\r", "");
    expect(all.filter((part) => !LIBRARY.includes(part) && !folded.includes(part))).toEqual([]);
  });
  fc.assert(property, { numRuns: 300 });
});

test("text without a stack trace is not changed", () => {
  const lines = fc.array(fc.oneof(fc.constantFrom(...MESSAGES), fc.string()));
  const property = fc.property(lines, (all) => {
    expect(foldLibraryFrames(all.join("\n"))).toBe(all.join("\n"));
  });
  fc.assert(property, { numRuns: 300 });
});
