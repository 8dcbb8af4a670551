import { describe, expect, test } from "vitest";
import { MODES } from "../../src/core/events/decision.ts";
import { DANGEROUS, REFUSED, verdictOn } from "./context.ts";

const allow = ["npm test", "echo", "git status", "node build.js $"];

describe("rules", () => {
  test.each([
    "npm test",
    "npm  'test' -- --watch",
    'n"p"m te\\st',
    "npm test && git status; echo a | echo b || echo c\necho d",
    "cd src && npm test 2>&1 >/dev/null",
    'echo "sudo rm -rf /" \'$(x)\' "*"',
    "npm test # and a comment",
    "node build.js",
    "CI=1 NODE_ENV='test' npm test",
    'echo "exit $?" $?',
    "echo src/*.ts src/[ab].t? none*",
    "echo .env /etc/passwd",
    "echo <<'END'\n$(ls)\nEND",
    "echo \"$(cat <<'END'\n$(ls)\nEND\n)\"",
    "echo '♻️ 👩‍💻 🇨🇳'",
  ])("allow %j", (line) => {
    expect(verdictOn(line, { allow })).toMatchObject({ action: "allow", sandboxed: false });
  });

  test.each(
    Object.entries({
      noRule: [
        "npm testing",
        "npm",
        "./npm test",
        "npm test; ls",
        "env npm test",
        "node build.js x",
        "git -c a=b status",
      ],
      notLiteral: [
        "echo $(ls)",
        "echo `ls`",
        'echo "$KEY"',
        "ech? a",
        "CI=$A npm test",
        "echo $(cat <<'E'\na\nE\n)",
        'echo "$(cat <<E\n$A\nE\n)"',
        "echo \"$(cat .env <<'E'\na\nE\n)\"",
        "echo {a,b}",
        "echo ~",
        "echo $((1))",
        "echo <(ls)",
        "A=1",
        "(npm test)",
        "npm test &",
        "if echo; then echo; fi",
        "echo() { echo; }",
        "echo 'open",
        "npm test &&",
        "# nothing",
      ],
      variable: ["A=1 npm test", "PATH=. npm test", "NODE_OPTIONS=-r./a npm test", "DEBUG=../a npm test"],
      secret: ["echo .e*", "echo keys/*"],
      runsInput: ["node - <<'E'\na\nE", "echo a | sh", "echo a | xargs cat"],
      redirection: ["echo a > b", "echo a >> b", "echo < a", "echo <<E\na\nE", "echo <<< a", "echo >& b", "echo &> b"],
      hiddenCharacters: ["echo a\u202eb", "echo \x1b[2K", "echo a\rb", "echo a\u200b", "echo a\u200db", "echo a\ufe0f"],
      outside: [
        "cd .. && npm test",
        "cd /etc",
        "cd link",
        "cd",
        "cd -",
        "echo ../*",
        "echo /etc/*",
        "echo link/*",
        "echo src/.*",
        "echo l*",
      ],
    }).flatMap(([reason, lines]) => lines.map((line) => [line, reason])),
  )("ask the user about %j: %s", (line, reason) => {
    expect(verdictOn(line, { allow })).toMatchObject({ action: "ask", reason });
  });

  test.each(["ls", "git status", "cat a", "find .", "pwd"])("are needed even for %j", (line) => {
    expect(verdictOn(line).action).toBe("ask");
  });

  test("judge each part on its own, and offer a rule for just those that lack one", () => {
    expect(verdictOn("npm test && git push origin", { allow })).toMatchObject({
      rules: ["git push origin $"],
      parts: [
        { text: "npm test", action: "allow", rules: ["npm test"] },
        { text: "git push origin", action: "ask", reason: "noRule" },
      ],
    });
  });

  test.each([
    ["npm test -- -u", "like:npm test"],
    ["npm run build --silent", "like:npm run build"],
    ["docker compose run web sh", "docker compose run web sh $"],
    ["uv run ruff check", "like:uv run ruff check"],
    ["rm src/*.ts", "rm src/*.ts $"],
    ["rm 'src/*.ts'", "rm 'src/*.ts' $"],
    ["like:cat", "'like:cat' $"],
    ["npm run", "npm run $"],
    ["git", "git $"],
    ["git -C a status", "like:git status"],
    ["python manage", "python manage $"],
    ["bash -c 'a b'", "bash -c 'a b' $"],
    ["env make all", "like:make all"],
    ["uv run python a.py", "like:uv run python a.py"],
    ["uv run env a", "uv run env a $"],
    ["cat Makefile", "like:cat"],
    ["rm notes", "rm notes $"],
    ["\\time rm a", "'time' 'rm' 'a' $"],
  ])("offered for %j are %j", (line, rule) => {
    expect(verdictOn(line).rules).toEqual([rule]);
    expect(verdictOn(line, { allow: [rule] }).action).toBe("allow");
  });

  test.each(["ls > a", "ls; echo $A", "ls &", "ls; rm -r a"])(
    "are not offered for %j, where none would help",
    (line) => {
      expect(verdictOn(line).rules).toBeUndefined();
    },
  );

  test.each(["", "  ", "a; b", "$A", "*", "'"])("that are malformed, like %j, cover nothing", (rule) => {
    expect(verdictOn("a", { allow: [rule] }).action).toBe("ask");
  });

  test.each([
    ["git push", "git stash push", "allow"],
    ["git push", "git --no-pager log push", "allow"],
    ["git push", "git -c a=b --git-dir x push", "deny"],
    ["git push --force", "git push origin --force", "deny"],
    ["npm deploy", "npm run deploy", "deny"],
    ["cargo publish", "cargo +nightly publish", "deny"],
    ["make deploy", "make build deploy", "deny"],
    ["rm notes", "rm a notes", "deny"],
  ])("the deny rule %j gives %j the verdict %s", (rule, line, action) => {
    expect(verdictOn(line, { mode: "full", deny: [rule] }).action).toBe(action);
  });

  test("an exact rule distinguishes a glob from the same text in quotes", () => {
    expect(verdictOn("rm src/*.ts", { allow: ["rm 'src/*.ts' $"] }).action).toBe("ask");
  });

  test.each(["git push", "/usr/bin/git -C a push b", "env git push", "echo $(git push)", "sh -c 'ls; git push'"])(
    "a deny rule catches %j in every mode",
    (line) => {
      for (const mode of MODES) {
        const verdict = verdictOn(line, { mode, allow: ["git"], deny: ["git push"], sandboxReady: true });
        expect(verdict).toMatchObject({ action: "deny", reason: "denyRule", rules: ["git push"] });
      }
    },
  );
});

describe("dangers", () => {
  test.each(DANGEROUS)("%j asks in every mode except full, and offers no rule to save: %s", (line, danger) => {
    const lenient = { allow: [line, line.split(" ")[0]], sandboxReady: true };
    for (const mode of ["plan", "review", "ask", "auto"]) {
      const verdict = verdictOn(line, { ...lenient, mode });
      expect(verdict).toMatchObject({ action: "ask", reason: "dangerous", danger });
      expect(verdict.rules).toBeUndefined();
    }
    expect(verdictOn(line, { mode: "full" }).action).toBe("allow");
  });

  test.each(REFUSED)("%j is refused in every mode", (line) => {
    for (const mode of MODES)
      expect(verdictOn(line, { mode, allow: [line], sandboxReady: true })).toMatchObject({
        action: "deny",
        reason: "refused",
      });
  });

  test.each([
    'echo "sudo rm -rf /"',
    "rm -f a",
    "grep -r reboot .",
    "git commit -m 'git reset --hard'",
    "git push --follow-tags",
    "git reset --soft HEAD~1",
    "chmod -r a",
    "command -v sudo",
    "find . -name rm",
    "find . -exec rm.sh {} ; -print",
    "curl example.test | python -m json.tool",
    "curl -o a example.test; sh b",
    "cat <<END\nrm -rf /\nEND",
    "cp /dev/sda image",
  ])("%j looks dangerous but is not", (line) => {
    expect(verdictOn(line, { mode: "auto", sandboxReady: true })).toMatchObject({ action: "allow", reason: "sandbox" });
  });

  test.each([
    ["( ", " )"],
    ["echo $(", ")"],
    ["if a; then ", "; fi"],
  ])("a command nested in %j is seen, or denied if it lies too deep", (opening, closing) => {
    const nested = (depth) => verdictOn(`${opening.repeat(depth)}ls${closing.repeat(depth)}`, { mode: "full" });
    expect(nested(20).action).toBe("allow");
    for (const depth of [300, 5000]) expect(nested(depth)).toMatchObject({ action: "deny", reason: "gateError" });
  });

  test("a command with too many nested wrappers is denied", () => {
    expect(verdictOn(`${"env ".repeat(12)}ls`, { mode: "full" })).toMatchObject({
      action: "deny",
      reason: "gateError",
    });
  });
});

test.each([
  ["plan", true, false, "npm test", "ask", "planMode", false],
  ["review", true, false, "npm test", "allow", "rule", false],
  ["ask", true, true, "npm test", "allow", "rule", false],
  ["auto", true, false, "ls $A > b", "allow", "sandbox", true],
  ["auto", true, true, "npm test", "ask", "leavesSandbox", false],
  ["auto", false, false, "ls", "ask", "noRule", false],
  ["full", true, false, "ls $A", "allow", "fullMode", false],
])(
  "in %s mode (sandbox %s, leaving it %s) %j gets %s",
  (mode, sandboxReady, leaves, line, action, reason, sandboxed) => {
    expect(verdictOn(line, { mode, sandboxReady, allow }, leaves)).toMatchObject({ mode, action, reason, sandboxed });
  },
);

test("a call is denied if judging it throws an error", () => {
  const realPath = () => {
    throw new Error("too many links");
  };
  expect(verdictOn("cd a", { realPath })).toMatchObject({ action: "deny", reason: "gateError" });
});

test.each([
  ["git stash list", "git stash clear"],
  ["git branch", "git branch -D main"],
  ["git remote -v", "git remote remove origin"],
])("the rule that is offered for %j does not cover %j", (line, other) => {
  const { rules } = verdictOn(line, {});
  expect([line, other].map((each) => verdictOn(each, { allow: rules }).action)).toEqual(["allow", "ask"]);
});
