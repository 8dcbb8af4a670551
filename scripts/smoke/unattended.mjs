// What makes a task safe to leave alone: secrets, the receipt, limits, copies, and checks on earlier states.
import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { call, DONE, shell } from "../support/endpoint.mjs";
import { project } from "./project.mjs";

const FULL = ["--mode", "full"];
/** The check runs inside bash, because under Wine bash sometimes hangs after a program that it started has ended. */
const CHECK = ". ./check.sh";
const RUNNER = `. src/total.sh
passed=0 failed=0
for file in test/*.sh; do
  if . "$file"; then passed=$((passed + 1)); else failed=$((failed + 1)); fi
done
echo "# pass $passed"
echo "# fail $failed"
test $failed = 0
`;
const FILES = { "check.sh": RUNNER, "src/total.sh": "total=1\n", "test/total.test.sh": "test $total -gt 0\n" };
const NEW_TEST = "test $total = 2\n";
const FAILING = { ...FILES, "test/two.test.sh": NEW_TEST };
const NODE_TEST = 'const test = require("node:test");\r\ntest("fails", () => require("node:assert")(false));\r\n';

const edit = (path, from, to) => call("edit_file", { path, old_text: from, new_text: to });
const setTotal = (from, to) => edit("src/total.sh", `=${from}`, `=${to}`);
const writeFrom = (path, text) => shell(`echo ${text} > ${path}`);

async function readReceipt(reins) {
  return JSON.parse((await reins.run(["receipt", "--json"])).stdout);
}

export const unattendedChecks = [
  {
    name: "secrets are masked, and a forbidden file is not read",
    async check() {
      const files = { "api/.env": "DB_PASSWORD=fake-Xk29pQ7w\r\n", "Private/a.txt": "hidden" };
      const homeFiles = { ".reins/config.toml": 'permissions.secret = ["Private/**"]' };
      const reins = await project(files, { homeFiles });
      const print = shell('read -r line < api/.env; echo "$line"');
      const [printed, forbidden] = await reins.turn([print, call("read_file", { path: "Private/a.txt" })], ...FULL);
      assert.match(printed, /\[masked:DB_PASSWORD\]/);
      assert.match(forbidden, /^denied/);
      assert.doesNotMatch((await reins.run(["export"])).stdout, /Xk29pQ7w/);
    },
  },
  {
    name: "the receipt has a check's own status, sees a later change and flags a skip",
    async check() {
      const homeFiles = { ".reins/config.toml": `checks.commands = ["${CHECK}"]` };
      const reins = await project({ ...FAILING, "a.test.js": NODE_TEST }, { homeFiles });
      await reins.turn([shell(`${CHECK} || true`)], ...FULL);
      assert.equal((await readReceipt(reins)).verdict, "failed");
      await reins.turn([setTotal(1, 2), shell(CHECK)], ...FULL, "-c");
      assert.equal((await readReceipt(reins)).verdict, "passed");
      await reins.turn([edit("a.test.js", "test(", "test.skip(")], "-c");
      const { verdict, flags } = await readReceipt(reins);
      assert.equal(verdict, "stale");
      assert.deepEqual(
        flags.map(({ kind, path }) => `${kind} ${path}`),
        ["testSkipped a.test.js"],
      );
    },
  },
  {
    name: "the receipt reads a check through a pipe",
    needs: "pipes in bash",
    async check() {
      const reins = await project({ "a.test.js": NODE_TEST });
      await reins.turn([shell("node --test 2>&1 | tail -1")], ...FULL);
      const [{ state, failed }] = (await readReceipt(reins)).checks;
      assert.deepEqual({ state, failed }, { state: "failed", failed: 1 });
    },
  },
  {
    name: "limits: --until sends the model back, and --protect and --only put changes back",
    async check() {
      const reins = await project(FAILING);
      const calls = [writeFrom("test/two.test.sh", ""), writeFrom("stray.txt", "a"), DONE, setTotal(1, 2)];
      await reins.turn(calls, ...FULL, "--until", CHECK, "--protect", "test/**", "--only", "src/**");
      assert.equal(reins.read("test/two.test.sh"), NEW_TEST);
      assert.equal(reins.read("stray.txt"), undefined);
      assert.equal((await readReceipt(reins)).verdict, "passed");
    },
  },
  {
    name: "limits hold for a path in another letter case",
    needs: "names that ignore case",
    async check() {
      const reins = await project(FILES);
      const calls = [edit("TEST/Total.test.sh", "-gt", "-ge"), writeFrom("TEST/TOTAL.test.sh", "")];
      const [refused] = await reins.turn(calls, ...FULL, "--protect", "test/**");
      assert.match(refused, /^denied/);
      assert.equal(reins.read("test/total.test.sh"), FILES["test/total.test.sh"]);
    },
  },
  {
    name: "a copy is worked in, applied, undone and removed",
    async check() {
      const reins = await project({ ...FILES, "package.json": "{}", "node_modules/包/index.js": "" });
      const look = shell("test -f node_modules/包/index.js && echo installed");
      const [, , found] = await reins.turn(
        [setTotal(1, 2), writeFrom("新.txt", "a"), look],
        ...FULL,
        "--worktree",
        "fix",
      );
      assert.match(found, /installed$/);
      assert.equal(reins.read("新.txt"), undefined);
      await reins.run(["apply", "fix"]);
      assert.equal(reins.read("src/total.sh"), "total=2\n");
      assert.equal(reins.read("新.txt"), "a\n");
      await reins.run(["undo"]);
      assert.equal(reins.read("src/total.sh"), FILES["src/total.sh"]);
      await reins.run(["copies", "remove", "fix", "--force"]);
      assert.doesNotMatch((await reins.run(["copies"])).stdout, /fix /);
    },
  },
  {
    name: "a copy's rename that changes only the letter case is applied and undone",
    async check() {
      // Wine ignores such a rename unless it goes through another name.
      const rename =
        'for (const to of ["CASE.txt", "Lib"]) fs.renameSync(to.toLowerCase(), "x"), fs.renameSync("x", to)';
      const reins = await project({ "case.txt": "a", "lib/b.txt": "b" });
      const readAll = () =>
        readdirSync(reins.work, { recursive: true })
          .map((name) => name.replace("\\", "/"))
          .sort();
      await reins.turn([shell(`exec node -e '${rename}'`)], ...FULL, "--worktree", "fix");
      await reins.run(["apply", "fix"]);
      assert.deepEqual(readAll(), ["CASE.txt", "Lib", "Lib/b.txt"]);
      await reins.run(["undo"]);
      assert.deepEqual(readAll(), ["case.txt", "lib", "lib/b.txt"]);
    },
  },
  {
    name: "of two attempts, the one that passes is applied",
    async check() {
      const reins = await project(FAILING);
      const attempt = (messages) => {
        if (messages.some(({ role }) => role === "tool")) return DONE;
        return setTotal(1, JSON.stringify(messages).includes("attempt 2 of 2") ? 2 : 3);
      };
      reins.answerWith(Array(12).fill(attempt));
      await reins.run(["-p", "Go on.", "--attempts", "2", "--until", CHECK]);
      assert.equal(reins.read("src/total.sh"), "total=2\n");
      assert.deepEqual((await reins.run(["copies"])).stdout.match(/^try-\d/gm), ["try-1"]);
    },
  },
  {
    name: "prove tests the tests, and bisect finds the step that broke them",
    async check() {
      const reins = await project(FILES);
      await reins.turn([setTotal(1, 2), call("write_file", { path: "test/two.test.sh", content: NEW_TEST })]);
      const { runs } = JSON.parse((await reins.run(["prove", CHECK, "--json"])).stdout);
      assert.deepEqual(runs, { now: "passed", newTestsOnOldCode: "failed", oldTestsOnNewCode: "passed" });
      await reins.turn([setTotal(2, 0), call("write_file", { path: "later.txt", content: "" })], "-c");
      assert.match((await reins.run(["bisect", CHECK])).stdout, /step 3 of.*src\/total\.sh/s);
    },
  },
  {
    name: "/commit takes only the conversation's lines",
    needs: "git",
    async check() {
      const homeFiles = { ".gitconfig": "[user]\nname = A\nemail = a@example.test\n" };
      const reins = await project(FILES, { homeFiles });
      await reins.turn([shell("git init -q && git add . && git commit -qm first"), writeFrom("mine", "a")], ...FULL);
      await reins.turn([setTotal(1, 2)]);
      await reins.run(["-c", "-p", "/commit Make it two"]);
      const [log] = await reins.turn([shell("git log -1 --format=%s --name-only")], ...FULL);
      assert.equal(log, "Make it two\n\nsrc/total.sh");
    },
  },
];
