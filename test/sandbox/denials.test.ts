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
])("%j is no wall, although it holds the letters of an error code", (output) => {
  expect([kindsIn(output, "linux"), kindsIn(output, "darwin")]).toEqual([[], []]);
});

test.each([
  ["Error: getaddrinfo ENOTFOUND example.test", "network"],
  ["npm error code EAI_AGAIN", "network"],
  ["Failed to open it (Errno::EROFS)", "readOnly"],
  ["connect ENOENT /var/run/docker.sock", "socket"],
])("%j is the wall %s", (output, kind) => {
  expect(kindsIn(output, "linux")).toEqual([kind]);
});
