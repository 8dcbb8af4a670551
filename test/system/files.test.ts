import { statSync } from "node:fs";
import { expect, test } from "vitest";
import { readJsonFile, readState, readTextFile, writeState } from "../../src/system/files/files.ts";
import { tempFolder } from "../support/folder.ts";

test.each(["utf8", "utf16le"])("text in %s loses its byte order mark", (encoding) => {
  expect(readTextFile(tempFolder().write("a", Buffer.from("\ufeff你好", encoding)))).toBe("你好");
});

test.each(["missing", ".env", ".env/file/below"])("%s is not read as a text file", (name) => {
  expect(readTextFile(tempFolder({ ".env/file": "" }).path(name))).toBeUndefined();
});

test.each([
  ["broken JSON", readJsonFile, "{,}", "not valid JSON"],
  ["another encoding", readJsonFile, Buffer.from([0x22, 0xc4, 0xe3, 0x22]), "not UTF-8"],
  ["damaged state", readState, "[", "is damaged"],
  ["newer state", readState, '{"version":2}', "newer version"],
])("%s is refused with an error that names the file", (_, read, content, words) => {
  expect(() => read(tempFolder().write("a.json", content))).toThrow(new RegExp(`a.json .*${words}`));
});

test("a state file starts empty, is read back, and is private", () => {
  const path = tempFolder().path("deep/state.json");
  expect(readState(path)).toEqual({});
  writeState(path, { rules: ["a"] });
  expect({ state: readState(path), mode: statSync(path).mode & 0o777 }).toEqual({
    state: { version: 1, rules: ["a"] },
    mode: 0o600,
  });
});
