import { spawnSync } from "node:child_process";
import { expect, test } from "vitest";
import { inUserShell } from "../../src/system/processes/user-shell.ts";
import { tempFolder } from "../support/folder.ts";

/** If its input is a socket, bash assumes that it is a remote shell and reads `.bashrc`. */
const AS_REINS_DOES = { stdio: ["ignore", "pipe", "pipe"], detached: true, encoding: "utf8" };

test.for([
  ["bash", ".bashrc"],
  ["zsh", ".zshrc"],
  ["fish", ".config/fish/config.fish"],
])("%s knows the user's aliases, and its greeting is not shown", ([shell, file], { skip }) => {
  skip(spawnSync(shell, ["--version"]).status !== 0, `${shell} is not installed`);
  const home = tempFolder({ [file]: "echo greeting\nalias hi='echo hello'\n" });
  const outer = { PATH: process.env.PATH, HOME: home.root, SHELL: shell };
  const { argv, env } = inUserShell("hi there", outer);
  const ran = spawnSync(argv[0], argv.slice(1), { ...AS_REINS_DOES, env: { ...outer, ...env } });
  expect(ran.stdout).toBe("hello there\n");
});

test.each([
  ["linux", "bash", "bashrc"],
  ["darwin", "bash", "profile"],
  ["darwin", "tcsh", "profile"],
  ["win32", "C:\\Windows\\zsh", "profile"],
])("on %s with SHELL=%s, aliases come from the %s", (platform, shell, wanted) => {
  const home = tempFolder({
    ".bashrc": "echo noise; alias whence='echo bashrc'",
    ".bash_profile": "echo noise; alias whence='echo profile'",
  });
  const { argv, env } = inUserShell("whence", { SHELL: shell }, platform);
  const options = { ...AS_REINS_DOES, env: { PATH: process.env.PATH, HOME: home.root, ...env } };
  expect(spawnSync(argv[0], argv.slice(1), options).stdout).toBe(`${wanted}\n`);
});
