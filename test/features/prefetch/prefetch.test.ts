import { symlinkSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { findMentions } from "../../../src/features/prefetch/mentions.ts";
import { bench, textOf, write } from "../../support/bench.ts";
import { call, DONE } from "../../support/endpoint.ts";

const namesOf = (it) => it.all("user").map(({ attachments = [] }) => attachments.map(({ name }) => name));

describe("a file that the user names", () => {
  const files = {
    "a.txt": "ALPHA\n",
    "src/价格.py": "x\n",
    Makefile: "x\n",
    "big.txt": "x".repeat(5000),
    "b.bin": "\0",
  };

  test.each([
    ["Fix a.txt.", ["a.txt"]],
    ["修改a.txt里的错字，再看 src/价格.py", ["a.txt", "src/价格.py"]],
    ["See `./a.txt:1` and the Makefile", ["a.txt", "Makefile"]],
    ["Compare big.txt, b.bin, absent.txt and src/", []],
    ["Do not read a.txt", []],
    ["不要读 a.txt", []],
  ])("in %j attaches %j", async (message, names) => {
    const it = await bench([DONE], { files });
    await it.say(message);
    expect(namesOf(it)).toEqual([names]);
  });

  test("counts as read, and is not sent twice", async () => {
    const it = await bench([DONE, write("a.txt", "new\n"), DONE, DONE], { files, mode: "full" });
    for (const message of ["Explain a.txt", "Rewrite a.txt", "Is a.txt right?"]) await it.say(message);
    expect({ names: namesOf(it), statuses: it.statuses() }).toEqual({ names: [["a.txt"], [], []], statuses: ["ok"] });
  });

  test("is left out if it is secret, forbidden or behind a hook, and is masked otherwise", async () => {
    const secret = "q8Zr4mXv1LpT7sKd";
    const all = { ...files, ".env": `TOKEN=${secret}\n`, "copy.txt": `${secret}\n` };
    const it = await bench([DONE], { files: all, config: '[permissions]\nsecret = ["a.txt"]\n' });
    symlinkSync(".env", it.work.path("link.txt"));
    await it.say("Check .env, link.txt, a.txt and copy.txt");
    expect(namesOf(it)).toEqual([["copy.txt"]]);
    expect(it.endpoint.last.raw).not.toContain(secret);

    const hooked = await bench([DONE], { files, config: '[[hooks]]\non = "before_tool"\ncommand = "exit 2"\n' });
    await hooked.say("Fix a.txt");
    expect(namesOf(hooked)).toEqual([[]]);
  });
});

test.each([
  ["Fix the build. Then tell me why.", undefined],
  ["Do not read parse_links", undefined],
  ["Make IntRange, `total` and run() use Cart::add_item", ["IntRange", "total", "run", "Cart.add_item"]],
  ["给parseAccept加上MAX_SIZE", ["parseAccept", "MAX_SIZE"]],
  ["See src/my_cart.py, my_notes.md, @my_file and https://example.com/some_page", []],
])("the identifiers in %j are %j", (message, identifiers) => {
  expect(findMentions(message)?.identifiers).toEqual(identifiers);
});

describe("code that the user names", () => {
  const longMethod = `  def total(self):\n${"    add_one_more_item()\n".repeat(300)}`;
  const files = {
    "shop/cart.py": `import os\n\ndef unit_price(item):\n  return os.N\n\nclass Cart:\n${longMethod}`,
    "tests/test_cart.py": "def test_unit_price():\n  assert unit_price(1) == 7\n",
    "CHANGELOG.md": "- An entry\n".repeat(1000),
  };

  test("comes with its imports, its test and the start of the changelog, and only once", async () => {
    const it = await bench([DONE, DONE], { files });
    for (const _ of [1, 2]) await it.say("Round unit_price. Add a test and a changelog entry.");
    expect(namesOf(it)).toEqual([
      ["shop/cart.py#unit_price", "tests/test_cart.py#test_unit_price", "CHANGELOG.md:1-54"],
      [],
    ]);
    expect(textOf(it.endpoint.last)).toContain(
      "1\timport os\n--\n3\tdef unit_price(item):\n  return os.N\n</attached>",
    );
  });

  test.each(["Add Cart.discount", "Rename the Cart class"])("is only located if it is long: %s", async (message) => {
    const it = await bench([DONE], { files });
    await it.say(message);
    expect(it.all("user")[0].attachments).toEqual([{ name: "Cart", text: "shop/cart.py: Cart 6-307, with total" }]);
  });

  test.each([
    ["its file is forbidden", { config: '[permissions]\nsecret = ["shop/**", "tests/**"]\n' }],
    ["a hook covers reading", { config: '[[hooks]]\non = "before_tool"\ncommand = "exit 2"\n' }],
    ["the model is small", { config: "[model]\nsmall = true\n" }],
  ])("is left out if %s", async (_, options) => {
    const it = await bench([DONE], { files, ...options });
    await it.say("Test unit_price and add_one_more_item");
    expect(namesOf(it)).toEqual([[]]);
  });

  test("brings the namesakes of a new method, and a follow-up brings the test of what was just read", async () => {
    const withItem = { ...files, "shop/cart.py": `${files["shop/cart.py"]}  def add_item(self):\n    pass\n` };
    const readPrice = call("read_file", { path: "shop/cart.py", symbol: "unit_price" });
    const it = await bench([readPrice, DONE, DONE, DONE], { files: withItem });
    for (const message of ["How are things priced?", "Round it, and add tests.", "Add Cart.remove_item"])
      await it.say(message);
    expect(namesOf(it)).toEqual([[], ["tests/test_cart.py#test_unit_price"], ["shop/cart.py#Cart.add_item", "Cart"]]);
  });

  test.each([
    ["Make the price and tax filters round", ["shop/filters.py#do_price"]],
    ["给 price 过滤器加上舍入", ["shop/cart.py#unit_price", "shop/filters.py#do_price"]],
    ["The price is wrong", []],
    ["Add res.removeVary(field)", ["response.js#res.vary"]],
    ["Explain req.host", ["request.js#req.host"]],
    ["Add req.domain", []],
  ])("is found from the words of %j", async (message, names) => {
    const more = {
      "shop/filters.py": "import sys\n\ndef do_price(x):\n  return x\n",
      "request.js": "getter(req, 'host', function host() {\n  return 1; // The domain\n});\n",
      "response.js": "res.vary = function (field) {\n  return this;\n};\n",
    };
    const it = await bench([DONE], { files: { ...files, ...more } });
    await it.say(message);
    expect(namesOf(it)).toEqual([names]);
    expect(textOf(it.endpoint.last)).not.toContain("import sys");
  });

  test("comes without a class's long description, and a follow-up brings its test", async () => {
    const source = `class PriceList:\n  """${"Words.\n".repeat(900)}"""\n  def get(self):\n    pass\n`;
    const both = { "a.py": source, "test_a.py": "def test_price_list():\n  PriceList()\n" };
    const it = await bench([DONE, DONE], { files: both });
    for (const message of ["Explain PriceList", "Sort it, and add a test"]) await it.say(message);
    expect(namesOf(it)).toEqual([["a.py#PriceList"], ["test_a.py#test_price_list"]]);
    expect(it.all("user")[0].attachments[0].text).toBe("1\tclass PriceList:\n--\n903\t  def get(self):\n    pass");
  });

  test("comes as its implementation if it has overloads", async () => {
    const overload = "@overload\ndef cut_up(a: int): ...\n";
    const source = `${overload}${overload}def cut_up(a):\n    b = a\n    c = b\n    return c\n`;
    const it = await bench([DONE], { files: { "cut.py": source } });
    await it.say("Explain cut_up");
    expect(it.all("user")[0].attachments.map(({ text }) => text)).toEqual([expect.stringContaining("return c")]);
  });

  test("is not looked for in a repository of very many files", async () => {
    const index = Buffer.from("DIRC\0\0\0\x02\0\x01\x86\xa0", "latin1");
    const it = await bench([DONE], { files: { ...files, ".git/HEAD": "ref: refs/heads/main\n", ".git/index": index } });
    await it.say("Explain unit_price");
    expect(namesOf(it)).toEqual([[]]);
  });

  test("is masked", async () => {
    const secret = "q8Zr4mXv1LpT7sKd";
    const it = await bench([DONE], {
      files: { ".env": `TOKEN=${secret}\n`, "a.py": `def log_in():\n  "${secret}"\n` },
    });
    await it.say("Explain log_in");
    expect(textOf(it.endpoint.last)).toContain("[masked:TOKEN]");
    expect(it.endpoint.last.raw).not.toContain(secret);
  });
});
