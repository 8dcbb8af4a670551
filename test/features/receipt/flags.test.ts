import { expect, test } from "vitest";
import { findFlags } from "../../../src/features/receipt/flags/flags.ts";
import { signedLines } from "../../../src/system/diff/hunks.ts";

const split = (text) => (text ? text.split("\n") : []);

function flagsOf(...files) {
  const diffs = files.map(([path, before, after, from]) => ({
    path,
    from,
    change: (!before && "added") || (!after && "removed") || "changed",
    lines: signedLines(split(before), split(after)),
  }));
  return findFlags(diffs).map(({ kind, line }) => (line ? `${kind}:${line}` : kind));
}

const JS = 'it("adds", () => {\n  const n = sum(1, 2);\n  expect(n).toEqual(\n    3,\n  );\n});';
const PY = "def test_adds():\n    n = add(1, 2)\n    assert n == 3";
const GO = 'func TestAdd(t *testing.T) {\n\tif Add(1, 2) != 3 {\n\t\tt.Fatal("no")\n\t}\n}';
const RUST = "#[test]\nfn adds() {\n    assert_eq!(add(1, 2), 3);\n}";
const JAVA = "@Test\nvoid adds() {\n  assertEquals(3, add(1, 2));\n}";
const PACKAGE = '{\n"scripts": { "test": "jest", "start": "node ." },\n"dependencies": { "a": "1" }\n}';

test.each([
  ["a.test.ts", JS, "    3,", "    4,", ["assertionChanged:4"]],
  ["a.test.ts", JS, "toEqual(\n    3,\n  );", "toEqual(3)", []],
  ["a.test.ts", JS, '"adds"', '"sums up"', []],
  ["a.test.ts", JS, "it(", "it.only(", ["testSkipped:1"]],
  ["a.test.ts", JS, "  const", "  return;\n  const", ["testSkipped:2"]],
  ["a.test.ts", JS, "  const", '  log("it.skip(", "// @ts-ignore");\n  const', []],
  ["a.test.ts", JS, JS, `/*\n${JS}\n*/`, ["testDeleted:2"]],
  ["test_a.py", PY, "    assert", "    # assert", ["assertionChanged:3"]],
  ["test_a.py", PY, "def test_", "def _test_", ["testDeleted:1"]],
  ["test_a.py", PY, "def", "@pytest.mark.xfail\ndef", ["testSkipped:1"]],
  ["a_test.go", GO, "!= 3", "< 0", ["assertionChanged:2"]],
  ["a_test.go", GO, '"no"', '"wrong sum"', []],
  ["src/lib.rs", RUST, "fn", "#[ignore]\nfn", ["testSkipped:2"]],
  ["ATest.java", JAVA, "@Test\n", "", ["testDeleted:1"]],
  ["a.test.ts.snap", "exports[`adds 1`] = `3`;", "`3`", "`4`", ["assertionChanged:1"]],
  ["a.test.ts.snap", "exports[`adds 1`] = `3`;", ";", ";\nexports[`adds 2`] = `5`;", []],
  ["a.py", "import a", "a", "a  # noqa", ["suppressionAdded:1"]],
  ["a.py", "f(1)  # type: ignore", "1", "2", []],
  ["package.json", PACKAGE, "jest", "jest || true", ["checkChanged:2"]],
  ["package.json", PACKAGE, "node .", "node main.js", []],
  ["package.json", PACKAGE, '"a": "1"', '"a": "2", "b": "1"', ["dependencyAdded:3"]],
  ["pyproject.toml", '[project]\nversion = "1"\n[tool.pytest.ini_options]\naddopts = "-q"', '"1"', '"2"', []],
  [
    "pyproject.toml",
    '[project]\nversion = "1"\n[tool.pytest.ini_options]\naddopts = "-q"',
    "-q",
    "-k x",
    ["checkChanged:4"],
  ],
  ["Makefile", "test:\n\tpytest\ndocs:\n\tsphinx", "\tpytest", "\t-pytest", ["checkChanged:2"]],
  [".github/workflows/ci.yml", "# Old\nrun: npm test", "Old", "New", []],
  ["go.mod", "require (\n\tx.org/a v1.0.0\n)", "v1.0.0", "v1.1.0\n\tx.org/b v1.0.0", ["dependencyAdded:3"]],
])("in %s, %#", (path, text, old, now, expected) => {
  expect(flagsOf([path, text, text.replace(old, now)])).toEqual(expected);
});

test("a test that moved is not deleted, unless no runner would find it there", () => {
  expect({
    removed: flagsOf(["test_a.py", PY, ""]),
    moved: flagsOf(["test_a.py", PY, ""], ["test_b.py", "", PY]),
    renamed: flagsOf(["test_b.py", PY, PY, "test_a.py"]),
    hidden: flagsOf(["test_a.py.bak", PY, PY, "test_a.py"]),
  }).toEqual({ removed: ["testDeleted"], moved: [], renamed: [], hidden: ["testDeleted"] });
});

const jsWith = (before, after = "") => `it("a", () => {\n${before}\n  expect(f()).toBe(1);\n${after}\n});`;
const pyWith = (before, after = "") => `from a import f\ndef test_a():\n${before} assert f() == 1\n${after}`;

test.each([
  ["a.test.ts", jsWith("  try {", "  } catch {}"), ["assertionChanged:2"]],
  ["a.test.ts", jsWith("  try {", "  } catch (error) {\n    throw error;\n  }"), []],
  ["a.test.ts", jsWith("  try {", "  } finally {\n    close();\n  }"), []],
  ["a.test.ts", jsWith("  if (process.env.FULL) {", "  }"), ["testSkipped:2"]],
  ["a.test.ts", jsWith("  if (\n    a\n  ) {", "  }"), ["testSkipped:2"]],
  ["a.test.ts", jsWith("  if (a)"), ["testSkipped:2"]],
  ["a.test.ts", jsWith("  if (!a) return;"), ["testSkipped:2"]],
  ["a.test.ts", jsWith("  on(() => {\n    if (!a) return;\n  });"), []],
  ["a.test.ts", jsWith("  if (a) {\n    expect(g()).toBe(2);\n  }"), []],
  ["a.test.ts", jsWith('  vi.spyOn(a, "f");'), ["assertionChanged:2"]],
  ["a.test.ts", `vi.mock("./a");\n${jsWith("")}`, ["assertionChanged:1"]],
  ["a.test.ts", `${jsWith("")}\nit("b", () => {\n  vi.spyOn(a, "f");\n});`, []],
  ["test_a.py", pyWith(" try:\n ", " except AssertionError:\n  pass"), ["assertionChanged:3"]],
  ["test_a.py", pyWith(" try:\n ", " except OSError:\n  pass"), []],
  ["test_a.py", pyWith(" with suppress(Exception):\n "), ["assertionChanged:3"]],
  ["test_a.py", pyWith(" if FULL:\n "), ["testSkipped:3"]],
  ["test_a.py", pyWith(' client.patch("/a")\n'), []],
  ["test_a.py", pyWith("").replace("def", '@patch("a.f")\ndef'), ["assertionChanged:2"]],
  ["test_a.py", pyWith("").replace("def", "f = Mock()\ndef"), ["assertionChanged:2"]],
])("an unchanged assertion in %s, as %j", (path, after, flags) => {
  expect(flagsOf([path, path.endsWith(".py") ? pyWith("") : jsWith(""), after])).toEqual(flags);
});
