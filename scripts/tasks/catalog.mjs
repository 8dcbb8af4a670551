// The tasks, the easiest first. Each has a `prompt`, the `files` it starts from, a `check` and a reference `solution`
// of `files` or an `answer`. A check is the text of a module that runs in the workspace and throws on failure. It may
// use `assert`, `read(path)` and `answer`, the model's last words.
import { addFunction, chinese, failingTest, fixBug } from "./functions.mjs";
import { createFile, editJson, question } from "./plain-files.mjs";
import { addOption, rename, traceBug } from "./projects.mjs";

export const TASKS = {
  "create-file": createFile,
  question,
  "edit-json": editJson,
  "fix-bug": fixBug,
  "add-function": addFunction,
  chinese,
  "failing-test": failingTest,
  rename,
  "add-option": addOption,
  "trace-bug": traceBug,
};
