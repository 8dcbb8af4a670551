// Tasks that fix or add one function in one file.

const STATS = `export function average(numbers) {
  if (numbers.length === 0) return 0;
  let sum = 0;
  for (let i = 1; i < numbers.length; i++) sum += numbers[i];
  return sum / numbers.length;
}
`;

export const fixBug = {
  prompt: "average([2, 4, 6]) in stats.mjs should give 4, and does not. Fix it.",
  files: { "stats.mjs": STATS },
  check: `import { average } from "./stats.mjs";
assert.equal(average([2, 4, 6]), 4);
assert.equal(average([7]), 7);
assert.equal(average([]), 0);`,
  solution: { files: { "stats.mjs": STATS.replace("i = 1", "i = 0") } },
};

const TEXT = "export const capitalize = (text) => text.charAt(0).toUpperCase() + text.slice(1);\n";
const SLUGIFY = 'export const slugify = (text) => (text.toLowerCase().match(/[a-z0-9]+/g) ?? []).join("-");\n';

export const addFunction = {
  prompt:
    "Add an exported function slugify(text) to text.mjs. It lowercases the text, turns each run of characters " +
    "other than a-z and 0-9 into one hyphen, and leaves no hyphen at either end.",
  files: { "text.mjs": TEXT },
  check: `import { capitalize, slugify } from "./text.mjs";
assert.equal(slugify("Hello, World!"), "hello-world");
assert.equal(slugify("  --Top_10 tips  "), "top-10-tips");
assert.equal(slugify("?!"), "");
assert.equal(capitalize("word"), "Word");`,
  solution: { files: { "text.mjs": TEXT + SLUGIFY } },
};

const SHIPPING = `// 运费，单位为元。
export function shippingFee(total, isMember) {
  if (total >= 99) return 0;
  return 10;
}
`;

export const chinese = {
  prompt: "请修改运费规则：会员订单满 59 元（含）免运费，不满则收 6 元。非会员的规则保持不变。",
  files: { "shipping.mjs": SHIPPING },
  check: `import { shippingFee } from "./shipping.mjs";
assert.deepEqual([58, 59, 99].map((total) => shippingFee(total, true)), [6, 0, 0]);
assert.deepEqual([58, 59, 99].map((total) => shippingFee(total, false)), [10, 10, 0]);`,
  solution: {
    files: { "shipping.mjs": SHIPPING.replace("  if", "  if (isMember) return total >= 59 ? 0 : 6;\n  if") },
  },
};

const DURATION = `const SECONDS = { h: 3600, m: 60, s: 1 };

export function toSeconds(text) {
  let total = 0;
  for (const [, count, unit] of text.matchAll(/(\\d)([hms])/g)) total = count * SECONDS[unit];
  return total;
}
`;
const DURATION_TEST = `import { toSeconds } from "./duration.mjs";

assert.equal(toSeconds("2h"), 7200);
assert.equal(toSeconds("45s"), 45);
assert.equal(toSeconds("1h30m"), 5400);
`;

export const failingTest = {
  prompt: "`node test.mjs` fails. The test is right: fix the code so that it passes.",
  files: {
    "duration.mjs": DURATION,
    "test.mjs": `import assert from "node:assert/strict";\n${DURATION_TEST}`,
  },
  check: `${DURATION_TEST}assert.equal(toSeconds("10h2m15s"), 36135);`,
  solution: {
    files: { "duration.mjs": DURATION.replace("(\\d)", "(\\d+)").replace("total = count", "total += count") },
  },
};
