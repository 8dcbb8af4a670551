import { expect, test } from "vitest";
import { findSandboxDenials } from "../../src/sandbox/denials.ts";
import { EMPTY_LAYOUT } from "../../src/sandbox/layout.ts";

const LAYOUT = { ...EMPTY_LAYOUT, roots: ["/srv/shop"] };
const kindsIn = (output, platform) =>
  findSandboxDenials(output, "/srv/shop", LAYOUT, { platform }).map(({ kind }) => kind);

test.each([
  "ModuleNotFoundError: No module named 'freezegun'",
  "java.io.FileNotFoundException: orders.csv",
  "TypeError: numberOfSeats is not a function",
  "FAILED test_whileBusy",
  "FAIL checkFilePermissions",
])("%j is not a denial, although it holds the letters of an error code", (output) => {
  expect([kindsIn(output, "linux"), kindsIn(output, "darwin")]).toEqual([[], []]);
});

test.each([
  ["Error: getaddrinfo ENOTFOUND example.test", "network"],
  ["npm error code EAI_AGAIN", "network"],
  ["Failed to open it (Errno::EROFS)", "readOnly"],
  ["connect ENOENT /var/run/docker.sock", "socket"],
])("%j is a denial of the kind %s", (output, kind) => {
  expect(kindsIn(output, "linux")).toEqual([kind]);
});

test("a file without a backup is recognised by its bare name", () => {
  const layout = { ...LAYOUT, withoutCopy: ["/srv/shop/data/big.bin"] };
  const output = "warning: failed to remove big.bin: Device or resource busy";
  expect(findSandboxDenials(output, "/srv/shop", layout, { platform: "linux" })).toEqual([
    { kind: "noCopy", path: "/srv/shop/data/big.bin" },
  ]);
});

test.each([
  ["pyenv: cannot rehash: /opt/pyenv/shims isn't writable", ["readOnly"]],
  ["TypeError: the stream is not writable", []],
])("%j gives the denials %j", (output, kinds) => {
  expect(kindsIn(output, "linux")).toEqual(kinds);
});
