// Tasks that span several files.

const SHOP = {
  "src/price.mjs": `export const calc = (item) => item.price * item.count;
export const calcTax = (amount) => amount / 10;
`,
  "src/cart.mjs": `import { calc, calcTax } from "./price.mjs";

export function total(items) {
  const net = items.reduce((sum, item) => sum + calc(item), 0);
  return net + calcTax(net);
}
`,
  "src/receipt.mjs": `import * as price from "./price.mjs";

export const line = (item) => item.name + ": " + price.calc(item);
`,
  "README.md": "# Shop\n\n`calc(item)` gives the price of one line of an order.\n",
};
const renamed = Object.entries(SHOP).map(([path, text]) => [path, text.replace(/\bcalc\b/g, "lineTotal")]);

export const rename = {
  prompt: "Rename the function calc to lineTotal everywhere, the documentation included. Keep no alias.",
  files: SHOP,
  check: `import { total } from "./src/cart.mjs";
import * as price from "./src/price.mjs";
import { line } from "./src/receipt.mjs";
const tea = { name: "tea", price: 5, count: 4 };
assert.deepEqual(Object.keys(price), ["calcTax", "lineTotal"]);
assert.equal(total([tea]), 22);
assert.equal(line(tea), "tea: 20");
assert.match(read("README.md"), /lineTotal/);
for (const path of ${JSON.stringify(Object.keys(SHOP))}) assert.doesNotMatch(read(path), /\\bcalc\\b/);`,
  solution: { files: Object.fromEntries(renamed) },
};

const OPTIONS = `import { parseArgs } from "node:util";

export const USAGE = "Usage: sort.mjs [--reverse] WORD...";
export const parse = (args) => parseArgs({ args, allowPositionals: true, options: { reverse: { type: "boolean" } } });
`;
const SORT = `import { parse, USAGE } from "./options.mjs";

const { values, positionals } = parse(process.argv.slice(2));
const words = positionals.toSorted();
if (values.reverse) words.reverse();
console.log(positionals.length > 0 ? words.join(" ") : USAGE);
`;

export const addOption = {
  prompt:
    "Give sort.mjs an option --limit N that prints only the first N words of its result, and list it in the usage " +
    "text. If N is not a positive whole number, print an error to stderr and exit with code 2.",
  files: { "options.mjs": OPTIONS, "sort.mjs": SORT },
  check: `import { spawnSync } from "node:child_process";
const sort = (...args) => spawnSync(process.execPath, ["sort.mjs", ...args], { encoding: "utf8" });
assert.equal(sort("b", "c", "a").stdout, "a b c\\n");
assert.equal(sort("--limit", "2", "--reverse", "b", "c", "a").stdout, "c b\\n");
assert.match(sort().stdout, /--limit/);
for (const limit of ["0", "1.5"]) {
  const { status, stderr } = sort("--limit", limit, "a");
  assert.equal(status, 2);
  assert.notEqual(stderr, "");
}`,
  solution: {
    files: {
      "options.mjs": OPTIONS.replace("WORD", "[--limit N] WORD").replace("reverse:", 'limit: { type: "string" }, $&'),
      "sort.mjs": SORT.replace(
        "console.log",
        `if (values.limit !== undefined && !/^[1-9]\\d*$/.test(values.limit)) {
  console.error("--limit takes a positive whole number.");
  process.exit(2);
}
words.splice(values.limit ?? words.length);
console.log`,
      ),
    },
  },
};

const SETTINGS = `import { DEFAULTS } from "./defaults.mjs";

export function settingsFor(customer) {
  const settings = { ...DEFAULTS };
  if (customer.currency) settings.currency = customer.currency;
  Object.assign(settings.discounts, customer.discounts);
  return settings;
}
`;

export const traceBug = {
  prompt:
    "Customers are sometimes invoiced too little, but only after certain other customers were invoiced in the same " +
    "process. Find the cause and fix it.",
  files: {
    "src/defaults.mjs": 'export const DEFAULTS = { currency: "EUR", discounts: { books: 10, food: 0 } };\n',
    "src/settings.mjs": SETTINGS,
    "src/discount.mjs": "export const discounted = (price, percent = 0) => (price * (100 - percent)) / 100;\n",
    "src/invoice.mjs": `import { discounted } from "./discount.mjs";
import { settingsFor } from "./settings.mjs";

export function invoice(customer, items) {
  const { currency, discounts } = settingsFor(customer);
  const total = items.reduce((sum, item) => sum + discounted(item.price, discounts[item.kind]), 0);
  return total + " " + currency;
}
`,
  },
  check: `import { invoice } from "./src/invoice.mjs";
const items = [{ kind: "books", price: 100 }, { kind: "food", price: 100 }];
assert.equal(invoice({ currency: "USD", discounts: { food: 50 } }, items), "140 USD");
assert.equal(invoice({}, items), "190 EUR");`,
  solution: {
    files: {
      "src/settings.mjs": SETTINGS.replace("{ ...DEFAULTS }", "structuredClone(DEFAULTS)"),
    },
  },
};
