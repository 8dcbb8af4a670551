import { describe, expect, test } from "vitest";
import { judge } from "../../src/policy/policy.ts";
import { context, verdictOn } from "./context.ts";

const { raw } = String;
const reasonFor = (kind, path, more) => judge({ kind, path, named: path }, `${kind}_file`, context(more)).reason;

describe("on Windows", () => {
  const workspace = raw`C:\Users\ada\shop`;
  const entries = [".env", "a.txt"].map((name) => ({ name, kind: "file" }));
  const windows = {
    platform: "win32",
    workspace,
    userHome: raw`C:\Users\ada`,
    reinsHome: raw`C:\Users\ada\.reins`,
    realPath: (path) => path,
    entriesIn: (folder) => (folder === workspace ? entries : []),
    allow: ["like:cat", "echo"],
  };

  test.each([
    [raw`c:\users\ADA\shop\a.txt`, "workspace"],
    [raw`D:\Users\ada\shop\a.txt`, "outside"],
    [raw`\\host\share\a.txt`, "outside"],
    [raw`${workspace}\.ENV`, "secret"],
    [raw`${workspace}\.env.`, "secret"],
    [raw`${workspace}\.env::$DATA`, "secret"],
    [raw`${workspace}\.Git \config`, "protected"],
    [raw`C:\USERS\ada\.REINS\config.toml`, "protected"],
  ])("writing %s is judged as: %s", (path, reason) => expect(reasonFor("write", path, windows)).toBe(reason));

  test.each([
    "cat a.txt",
    "cat /c/Users/ada/shop/a.txt",
    "cat C:/Users/ada/shop/a.txt",
    raw`cat 'c:\users\ada\shop\a.txt'`,
    "cat /c/Users/ada/shop/*.txt",
    "cd /c/Users/ada/shop && echo a",
  ])("a rule covers %s", (line) => expect(verdictOn(line, windows).action).toBe("allow"));

  test.each([
    ["cat /d/a.txt", "outside"],
    ["cat D:/a.txt", "outside"],
    ["cat D:a.txt", "outside"],
    ["cat /Users/ada/shop/a.txt", "outside"],
    [raw`cat '..\a.txt'`, "outside"],
    ["cd /d && echo a", "outside"],
    ["cat .ENV", "secret"],
    ["cat C:/Users/ada/shop/.e*", "secret"],
  ])("%s asks: %s", (line, reason) => expect(verdictOn(line, windows)).toMatchObject({ action: "ask", reason }));

  test("judging a command never accesses a network share that the user has not added", () => {
    const seen = [];
    const realPath = (path) => seen.push(path) && path;
    const entriesIn = (folder) => seen.push(folder) && [];
    for (const line of ["cat //host/share/a", "cat //host/share/*", "cd //host/share && echo a"])
      expect(verdictOn(line, { ...windows, realPath, entriesIn }).action).toBe("ask");
    expect(seen.filter((path) => path.includes("share"))).toEqual([]);
  });

  test.each(["cmd //c echo a", "powershell.exe -Command 'echo a'", "pwsh -c 'cat a.txt'", "wsl echo a"])(
    "the rules for bash do not cover %s",
    (line) => expect(verdictOn(line, windows).action).toBe("ask"),
  );

  test('answering "always" to a cmd or PowerShell line allows no other line', () => {
    const allow = verdictOn("cmd //c dir", windows).rules;
    expect(verdictOn("cmd //c dir", { ...windows, allow }).action).toBe("allow");
    expect(verdictOn("cmd //c dir '&' del a.txt", { ...windows, allow }).action).toBe("ask");
  });

  test.each(["rm.exe -rf build", "cmd //c 'rd /s /q build'", "powershell -c 'Remove-Item -Recurse build'"])(
    "%s is a dangerous delete",
    (line) => expect(verdictOn(line, windows)).toMatchObject({ action: "ask", danger: "delete" }),
  );

  test.each([
    "rm -rf /c",
    "rm -rf /d/*",
    "rm -rf /",
    "rm -rf c:/users/ADA",
    'rm -rf "$USERPROFILE"',
    "cmd //c 'rd /s /q %USERPROFILE%'",
    "powershell -c 'Stop-Computer'",
    "format.com D:",
    raw`dd if=a 'of=\\.\PhysicalDrive0'`,
    "echo a > /dev/sda",
  ])("%s is refused in every mode", (line) => {
    expect(verdictOn(line, { ...windows, mode: "full" }).action).toBe("deny");
  });

  test("a deny rule holds for a program's Windows name, and inside another shell", () => {
    for (const line of ["GIT.EXE push", "cmd //c 'echo a & git push'"])
      expect(verdictOn(line, { ...windows, mode: "full", deny: ["git push"] }).action).toBe("deny");
  });
});

describe("on macOS", () => {
  const mac = { platform: "darwin", allow: ["echo"] };
  const quoting = (text) => `echo "$(cat <<'END'\n${text}\nEND\n)"`;

  test.each([
    [".ENV", "secret"],
    [".G\u200cIT/config", "protected"],
    [".rein\u017f/config.toml", "protected"],
  ])("%j is guarded", (name, reason) => expect(reasonFor("write", `/home/ada/shop/${name}`, mac)).toBe(reason));

  test("Reins's own folder is guarded under each of its names", () => {
    const more = { ...mac, workspace: "/private/var/ada", reinsHome: "/var/ada/store" };
    expect(reasonFor("write", "/private/var/ada/STORE/config.toml", more)).toBe("protected");
  });

  test.each(["rm -rf /HOME/Ada", "rm -rf /System/Volumes/Data/home", "diskutil eraseDisk APFS a disk2"])(
    "%s is refused in every mode",
    (line) => expect(verdictOn(line, { ...mac, mode: "full" }).action).toBe("deny"),
  );

  test.each(["a) $(ls)", "it's", 'a " b'])("a here-document with %j asks, since bash 3.2 may end it early", (text) => {
    expect(verdictOn(quoting(text), mac)).toMatchObject({ action: "ask", reason: "notLiteral" });
    expect(verdictOn(quoting(text), { ...mac, platform: "linux" }).action).toBe("allow");
  });

  test("a here-document with balanced quotes and parentheses does not ask", () => {
    expect(verdictOn(quoting('Fix `total` (the sum) in "cart"'), mac).action).toBe("allow");
  });
});
