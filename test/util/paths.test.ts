import { describe, expect, onTestFinished, test, vi } from "vitest";
import { folded, isInside, mayBeInside, shortPath, withTilde } from "../../src/util/paths.ts";
import { BASH_ROOT, findPathProblem, resolveInGitBash, resolveOnWindows } from "../../src/util/windows-paths.ts";

const { raw } = String;
const WORKSPACE = raw`C:\ws`;

describe("on Windows", () => {
  test.each([
    [raw`C:\ws`, true],
    [raw`c:\WS\src\a.ts`, true],
    ["C:/ws/src", true],
    [raw`C:\ws\..a`, true],
    [raw`C:\ws-old\a`, false],
    [raw`C:\ws\..\a`, false],
    [raw`D:\ws\a`, false],
    [raw`\\host\share\ws`, false],
  ])("%s is inside the workspace: %s", (path, inside) => {
    expect(isInside(path, WORKSPACE, "win32")).toBe(inside);
  });

  test("a workspace on a share holds nothing of another share", () => {
    const paths = [raw`\\HOST\share\ws\a`, raw`\\host\other\ws\a`, raw`\\other\share\ws\a`];
    expect(paths.map((path) => isInside(path, raw`\\host\share\ws`, "win32"))).toEqual([true, false, false]);
  });

  test("a path is shown with forward slashes", () => {
    const paths = [raw`C:\ws\src\a.ts`, raw`D:\a.ts`, WORKSPACE];
    expect(paths.map((path) => shortPath(path, WORKSPACE, "win32"))).toEqual(["src/a.ts", "D:/a.ts", "."]);
  });

  test.each([
    [raw`src/deep\a.ts`, raw`C:\ws\src\deep\a.ts`],
    ["/d/other/a", raw`D:\other\a`],
    ["/cygdrive/d/a", raw`D:\a`],
    ["/docs/a", raw`C:\docs\a`],
    [raw`~\a`, raw`C:\Users\ada\a`],
    ["/tmp/a", raw`C:\Temp\a`],
    [raw`\\?\C:\ws\a`, raw`C:\ws\a`],
    [raw`\\?\UNC\host\share\a`, raw`\\host\share\a`],
  ])("a tool resolves %s to %s", (typed, path) => {
    expect(resolveOnWindows(WORKSPACE, typed, { home: raw`C:\Users\ada`, temp: raw`C:\Temp` })).toBe(path);
  });

  test.each([
    ["src/a", raw`C:\ws\src\a`],
    ["/c/ws/a", raw`C:\ws\a`],
    ["/usr/../d/a", raw`D:\a`],
    ["/ws/a", `${BASH_ROOT}ws\\a`],
    ["//host/share/a", raw`\\host\share\a`],
  ])("Git Bash resolves %s to %s", (word, path) => {
    expect(resolveInGitBash(WORKSPACE, word)).toBe(path);
  });

  test.each(["nul", raw`src\COM1.txt`, raw`aux\a`, "con .txt", "a.", "a ", ".env::$DATA", "a?b", "a\tb"])(
    "the name %j is refused",
    (name) => expect(findPathProblem(`${WORKSPACE}\\${name}`, [WORKSPACE])).toMatch(/Windows/),
  );

  test.each(["null.ts", "console.log", "com10", ".env", "说明.md", "😀"])("the name %j is fine", (name) => {
    expect(findPathProblem(`${WORKSPACE}\\${name}`, [WORKSPACE])).toBeUndefined();
  });

  test("devices are refused, and shares unless the user has chosen them", () => {
    expect(findPathProblem(raw`\\.\pipe\a`, [WORKSPACE])).toMatch(/device/);
    expect(findPathProblem(raw`\\host\share\a`, [WORKSPACE])).toMatch(/add-dir/);
    expect(findPathProblem(raw`\\host\share\a`, [WORKSPACE, raw`\\HOST\share\b`])).toBeUndefined();
  });
});

describe("on a disk that ignores case and Unicode form", () => {
  test.each([
    [".ENV", ".env"],
    ["cafe\u0301", "CAFÉ"],
    [".g\u200cit", ".git"],
    [".\u017fsh", ".ssh"],
  ])("%j may be the same file as %j", (one, other) => expect(folded(one)).toBe(folded(other)));

  test("a guard ignores letter case and macOS path aliases, but a permission needs the exact path", () => {
    for (const path of ["/private/var/home/a", "/VAR/Home/a", "/System/Volumes/Data/private/var/home/a"]) {
      expect(mayBeInside(path, "/var/home", "darwin")).toBe(true);
      expect(isInside(path, "/var/home", "darwin")).toBe(false);
    }
    expect(mayBeInside("/private/var/home/a", "/var/home", "linux")).toBe(false);
  });
});

test("a relative path gets no tilde, even if the current folder is in the home folder", () => {
  vi.stubEnv("HOME", process.cwd());
  onTestFinished(() => void vi.unstubAllEnvs());
  expect(withTilde("AGENTS.md")).toBe("AGENTS.md");
  expect(withTilde(`${process.cwd()}/AGENTS.md`)).toBe("~/AGENTS.md");
});
