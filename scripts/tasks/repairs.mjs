// Tasks that need the model to understand a few lines of code.

/** The reference solution makes one replacement in the first of `files`. */
function repair(prompt, files, [from, to], check) {
  const [[path, before]] = Object.entries(files);
  return { prompt, files, check, solution: { files: { [path]: before.replace(from, to) } } };
}

export const wrongOperator = repair(
  "The add function in math.mjs subtracts. Make it add.",
  { "math.mjs": "export function add(a, b) {\n  return a - b;\n}\n\nexport const half = (a) => a / 2;\n" },
  ["a - b", "a + b"],
  `import { add, half } from "./math.mjs";
assert.deepEqual([add(2, 3), half(8)], [5, 4]);`,
);

export const boundary = repair(
  "isAdult(18) in age.mjs returns false, but people of 18 are adults. Please fix that.",
  { "age.mjs": "export function isAdult(age) {\n  return age > 18;\n}\n" },
  [">", ">="],
  `import { isAdult } from "./age.mjs";
assert.deepEqual([17, 18, 19].map((age) => isAdult(age)), [false, true, true]);`,
);

export const brokenImport = repair(
  "`node main.mjs` crashes. Find out why and fix it.",
  {
    "main.mjs": 'import { greet } from "./greting.mjs";\n\nexport const message = greet("world");\n',
    "greeting.mjs": 'export const greet = (name) => "Hello, " + name;\n',
  },
  ["greting", "greeting"],
  `import { message } from "./main.mjs";
assert.equal(message, "Hello, world");`,
);

export const brokenJson = repair(
  "data.json does not parse. Repair it without changing its values.",
  { "data.json": '{\n  "title": "Atlas"\n  "pages": 320\n}\n' },
  ['"Atlas"', '"Atlas",'],
  'assert.deepEqual(JSON.parse(read("data.json")), { title: "Atlas", pages: 320 });',
);

export const addGuard = repair(
  "Make divide in divide.mjs throw an Error when b is 0.",
  { "divide.mjs": "export function divide(a, b) {\n  return a / b;\n}\n" },
  ["  return", '  if (b === 0) throw new Error("Division by zero");\n  return'],
  `import { divide } from "./divide.mjs";
assert.equal(divide(6, 3), 2);
assert.throws(() => divide(1, 0));`,
);

export const addSmallFunction = repair(
  "Add an exported function isOdd(n) to parity.mjs.",
  { "parity.mjs": "export function isEven(n) {\n  return n % 2 === 0;\n}\n" },
  [/$/, "\nexport const isOdd = (n) => !isEven(n);\n"],
  `import { isEven, isOdd } from "./parity.mjs";
assert.deepEqual([isOdd(3), isOdd(4), isEven(4)], [true, false, true]);`,
);
