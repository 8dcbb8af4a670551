// The tasks, roughly the easiest first. Each has a `prompt`, the `files` it starts from, a `check` and a reference
// `solution` of `files` (null removes one) or an `answer`. A check is the text of a module that runs in the workspace
// and throws on failure. It may use `assert`, `read(path)` and `answer`, the model's last words.
import * as functions from "./functions.mjs";
import * as plainFiles from "./plain-files.mjs";
import * as projects from "./projects.mjs";
import * as questions from "./questions.mjs";
import * as repairs from "./repairs.mjs";
import * as smallEdits from "./small-edits.mjs";
import * as wholeFiles from "./whole-files.mjs";

/** Nobody reads these transcripts while tuning Reins, so they show whether a gain carries over to other tasks. */
const heldOut = (task) => ({ ...task, heldOut: true });

export const TASKS = {
  "create-note": wholeFiles.createNote,
  "create-file": plainFiles.createFile,
  "read-version": questions.readVersion,
  "look-up-row": heldOut(questions.lookUpRow),
  "run-script": questions.runScript,
  "fix-typo": smallEdits.fixTypo,
  "change-constant": smallEdits.changeConstant,
  "create-json": heldOut(wholeFiles.createJson),
  "append-line": smallEdits.appendLine,
  "delete-file": wholeFiles.deleteFile,
  "move-file": wholeFiles.moveFile,
  "copy-file": heldOut(wholeFiles.copyFile),
  "create-module": wholeFiles.createModule,
  "chinese-question": questions.chineseQuestion,
  "flip-setting": smallEdits.flipSetting,
  "bump-version": heldOut(smallEdits.bumpVersion),
  "remove-line": smallEdits.removeLine,
  "replace-everywhere": smallEdits.replaceEverywhere,
  "wrong-operator": repairs.wrongOperator,
  "chinese-edit": heldOut(smallEdits.chineseEdit),
  "find-definition": questions.findDefinition,
  "search-log": questions.searchLog,
  "sort-lines": wholeFiles.sortLines,
  "insert-line": heldOut(smallEdits.insertLine),
  question: plainFiles.question,
  "edit-unnamed-file": smallEdits.editUnnamedFile,
  "add-small-function": repairs.addSmallFunction,
  "find-owner": heldOut(questions.findOwner),
  "add-guard": repairs.addGuard,
  "broken-json": repairs.brokenJson,
  "edit-json": plainFiles.editJson,
  boundary: heldOut(repairs.boundary),
  "fix-bug": functions.fixBug,
  "add-function": functions.addFunction,
  chinese: functions.chinese,
  "broken-import": heldOut(repairs.brokenImport),
  "failing-test": functions.failingTest,
  rename: projects.rename,
  "add-option": projects.addOption,
  "trace-bug": heldOut(projects.traceBug),
};
