import { spawnSync } from "node:child_process";
import { expect, test } from "vitest";
import { findGitBash, inGitBash, membersOf } from "../../src/system/windows/git-bash.ts";
import { dedupeVariables, findProgram } from "../../src/system/windows/programs.ts";
import { tempFolder } from "../support/folder.ts";

const { raw } = String;
const among = (files) => (path) => files.includes(path);
const bashIn = (root) => [raw`${root}\usr\bin\bash.exe`, raw`${root}\usr\bin\msys-2.0.dll`];

test("a program is found on PATH by its extension, and never in the project folder", () => {
  const env = { Path: raw`.;bin;"C:\Program Files\nodejs";C:\Git\cmd` };
  const npx = raw`C:\Program Files\nodejs\npx`;
  const exists = among([npx, `${npx}.cmd`, raw`C:\ws\git.exe`, raw`C:\ws\bin\git.exe`, raw`C:\Git\cmd\git.exe`]);
  const found = ["npx", "git", "git.exe", "./git", "uvx"].map((name) => findProgram(name, raw`C:\ws`, env, exists));
  expect(found).toEqual([
    `${npx}.cmd`,
    raw`C:\Git\cmd\git.exe`,
    raw`C:\Git\cmd\git.exe`,
    raw`C:\ws\git.exe`,
    undefined,
  ]);
});

test("a variable that is set again in another case replaces the first", () => {
  expect(dedupeVariables({ PATH: "old", A: "a", Path: "new" })).toEqual({ Path: "new", A: "a" });
});

test("Git Bash is found next to git or in a default location, and WSL's bash is never used", () => {
  const env = { Path: raw`C:\Windows\System32;D:\Portable\cmd`, ProgramFiles: raw`C:\Programs` };
  const wsl = [raw`C:\Windows\System32\bash.exe`];
  const usual = [...wsl, ...bashIn(raw`C:\Programs\Git`)];
  const portable = [...usual, raw`D:\Portable\cmd\git.exe`, ...bashIn(raw`D:\Portable`)];
  const found = [portable, usual, wsl].map((files) => findGitBash(env, among(files)));
  expect(found).toEqual([raw`D:\Portable`, raw`C:\Programs\Git`, undefined]);
});

test("a script reaches bash unchanged with its arguments, and saves its process group id", () => {
  const folder = tempFolder();
  const script = raw`printf '%s|' 'a\\b "c"' "$1" "$REINS_SCRIPT$REINS_GROUP"; exit 3`;
  const { args, env } = inGitBash(raw`C:\Git`, [script, "sh", "one"], { Path: raw`C:\bin` }, folder.path("group"));
  expect(env.PATH).toMatch(/^C:\\Git\\mingw64\\bin;.*;C:\\bin$/);
  const { stdout, status, pid } = spawnSync("bash", args, {
    env: { ...env, PATH: process.env.PATH },
    encoding: "utf8",
  });
  expect({ stdout, status, group: folder.text("group") }).toEqual({
    stdout: raw`a\\b "c"|one||`,
    status: 3,
    group: `${pid}\n`,
  });
});

test("a group's members are read from the table of ps", () => {
  const table = `      PID    PPID    PGID     WINPID   TTY         UID    STIME COMMAND
      410       1     410       7001  ?         197609 10:00:00 /usr/bin/bash
I     411     410     410       7002  ?         197609 10:00:00 /c/nodejs/node
      500       1     500       7003  pty0      197609 09:00:00 /usr/bin/bash
    65540       0       0          4  ?              0   Dec 20 System`;
  expect([410, 0, Number.NaN].map((group) => membersOf(group, table))).toEqual([[7001, 7002], [], []]);
});
