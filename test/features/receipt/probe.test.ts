import { spawnSync } from "node:child_process";
import { rmSync } from "node:fs";
import fc from "fast-check";
import { expect, test } from "vitest";
import { findChecks } from "../../../src/features/receipt/checks/find.ts";
import { Probe } from "../../../src/features/receipt/checks/probe.ts";
import { tempFolder } from "../../support/folder.ts";

/** Exits with its first argument, and notes that it ran. */
const PYTEST = '#!/bin/sh\necho "$1" >> "$RAN"\necho "out $*"\nexit "$1"\n';

const simple = fc.constantFrom(
  "pytest 0",
  "pytest 3",
  "A=1 pytest 3 '温度 😀' 2>&1",
  "pytest 0 > log",
  ">/dev/null pytest 3",
  "pytest \\\n 3 <<< a",
  "env pytest 0",
  "true",
  "false",
  "echo 😀 $?",
  `echo "\${PIPESTATUS[*]}"`,
  "set -e",
  "set -o pipefail",
  "set -u",
);
const { line } = fc.letrec((tie) => ({
  line: fc.oneof(
    { maxDepth: 3, depthSize: "large" },
    simple,
    fc
      .tuple(tie("line"), fc.constantFrom(" && ", "||", ";", "\n", " # note\n"), tie("line"))
      .map((all) => all.join("")),
    fc
      .tuple(
        fc.constantFrom(
          "( @ )",
          "{ @; }",
          "{ @; } 2>&1",
          "@|cat",
          "@ |& cat",
          "{ ! @; }",
          "{ time @; }",
          'echo "$( @ )"',
          "x=$( @ )",
          "if @; then echo yes; else echo no; fi",
          "for i in 1 2; do @; done",
          "case a in a) @;; esac",
          "{ f() { @; }; f; }",
        ),
        tie("line"),
      )
      .map(([outer, inner]) => outer.split("@").join(inner)),
  ),
}));

test.skipIf(process.platform === "win32")(
  "a probed line behaves as the line does, and no failure of a check is lost",
  () => {
    const folder = tempFolder({ "bin/.keep": "" });
    folder.write("bin/pytest", PYTEST, 0o755);
    const env = { PATH: `${folder.path("bin")}:${process.env.PATH}`, RAN: folder.path("ran") };
    const run = (script) => {
      rmSync(env.RAN, { force: true });
      const { status, stdout } = spawnSync("bash", ["--norc", "-c", script], {
        cwd: folder.root,
        env,
        encoding: "utf8",
      });
      const withoutMarks = stdout.replace(/.\]reins-check-\w+;\w+./g, "").replace(/^(real|user|sys)\t.*/gm, "");
      return { status, stdout: withoutMarks, ran: folder.has("ran") ? folder.text("ran") : "" };
    };
    const property = fc.property(line, (typed) => {
      const plain = run(typed);
      const probe = new Probe(findChecks(typed, []), { outside: folder.root, inside: folder.root });
      const probed = run(probe.rewrite(typed));
      const results = probe.collect();
      expect(probed).toEqual(plain);
      expect(results.some(({ status }) => status !== 0)).toBe(plain.ran.includes("3"));
    });
    fc.assert(property, { numRuns: 60 });
  },
);

test("any text can be searched for checks, and each lies inside the text", () => {
  const piece = fc.constantFrom(..."pytest,npm test, ,$(,),`,',\",<<E,\n,E,{,},|,&,;,\\,😀,#,sh -c ,${".split(","));
  const property = fc.property(fc.array(piece, { maxLength: 20, size: "max" }), (pieces) => {
    const typed = pieces.join("");
    const observed = findChecks(typed, []).filter(({ isUnobserved }) => !isUnobserved);
    expect(observed.filter(({ start, end }) => !/pytest|npm/.test(typed.slice(start, end)))).toEqual([]);
  });
  fc.assert(property, { numRuns: 500 });
});

test("a named check that is sourced is one check", () => {
  expect(findChecks(". ./check.sh", [". ./check.sh"]).map(({ command }) => command)).toEqual([". ./check.sh"]);
});
