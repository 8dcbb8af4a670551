import { execFileSync } from "node:child_process";
import { expect, test } from "vitest";
import { findSandboxDenials } from "../../src/sandbox/denials.ts";
import { EMPTY_LAYOUT } from "../../src/sandbox/layout.ts";
import { seatbelt } from "../../src/sandbox/seatbelt.ts";
import { tempFolder } from "../support/folder.ts";

// These read the profile that macOS would be given. Only `npm run smoke` on a Mac shows that it is enforced.

const ROOT = "/Users/ada/it's [a-z]*? 店!";
const TEMP = "/private/tmp/reins-sandbox-a/tmp";
const LAYOUT = { ...EMPTY_LAYOUT, roots: [ROOT], readOnly: [`${ROOT}/.reins`], hidden: [`${ROOT}/.env`] };

/** Runs the command with a stand-in for `sandbox-exec`, which keeps the profile and confines nothing. */
function run(script, layout = LAYOUT) {
  const folder = tempFolder({ "stand-in": 'printf %s "$2" > profile; shift 2; exec "$@"' });
  const argv = seatbelt(script, layout, TEMP).map((word) => word.replace("/usr/bin/sandbox-exec", "sh stand-in"));
  const output = execFileSync(argv[0], argv.slice(1), {
    cwd: folder.root,
    encoding: "utf8",
    stdio: ["ignore", "pipe", 2],
  });
  return { output, profile: folder.text("profile") };
}

const ruleFor = (start, profile) => profile.split(/^(?=\()/m).find((rule) => rule.startsWith(`(${start}\n`));

test("the command arrives whole, with a TMPDIR that it may write", () => {
  const { output, profile } = run(`printf '%s|' "$TMPDIR" 'a ! [b]* \\ "c"'`);
  expect(output).toBe(`${TEMP}|a ! [b]* \\ "c"|`);
  expect(ruleFor("allow file-write*", profile)).toContain(`(subpath "${TEMP}")`);
});

test("servers may start on loopback, and nothing else is reached", () => {
  const outbound = run("true").profile.match(/^\(allow network(-outbound|\*).*/gm);
  expect(outbound).toEqual([
    '(allow network-outbound (remote ip "localhost:*"))',
    `(allow network-outbound (remote unix-socket (subpath "${TEMP}")))`,
  ]);
  expect(run("true").profile).toContain("(allow network-bind (local ip");
});

test("the home folder is hidden but for the workspace, in which a forbidden file is hidden again", () => {
  const { profile } = run("true", { ...LAYOUT, hidden: ["/Users/ada"], forbidden: [`${ROOT}/private`] });
  const order = ['"/Users/ada"', `"${ROOT}"`, `"${ROOT}/private"`].map((path) =>
    profile.split(/^(?=\()/m).findLastIndex((rule) => /^\(\w+ file-read\*/.test(rule) && rule.includes(path)),
  );
  expect(order).toEqual([...new Set(order)].sort((a, b) => a - b));
  expect(order).not.toContain(-1);
});

test("pattern characters in a path mean themselves", () => {
  const { profile } = run("true");
  expect(ruleFor("allow file-write*", profile)).toContain(`(subpath "${ROOT}")`);
  expect(ruleFor("deny file-write*", profile)).toContain(`(subpath "${ROOT}/.reins")`);
  expect(ruleFor("deny file-read*", profile)).toContain(`(subpath "${ROOT}/.env")`);
});

test("and so they do where the library joins paths into one expression", () => {
  const readOnly = ["a", "b", "c", "[d]"].map((name) => `${ROOT}/${name}/config`);
  const { profile } = run("true", { ...LAYOUT, readOnly });
  const [, source] = /\(regex (".*")\)/.exec(ruleFor("deny file-write*", profile));
  const paths = [...readOnly, `${ROOT}/d/config`];
  expect(paths.filter((path) => new RegExp(JSON.parse(source)).test(path))).toEqual(readOnly);
});

test.each([
  ["touch: /opt/nowhere/a: Operation not permitted", "readOnly"],
  ["cat: /Users/ada/shop/.env: Operation not permitted", "protected"],
  ["Error: connect EPERM 192.0.2.1:443", "network"],
])("%j is told as the wall %s", (output, kind) => {
  const layout = { ...LAYOUT, roots: ["/Users/ada/shop"], hidden: ["/Users/ada/shop/.env"] };
  expect(findSandboxDenials(output, "/Users/ada/shop", layout, { platform: "darwin" })).toMatchObject([{ kind }]);
});
