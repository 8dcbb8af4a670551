import { expect, test } from "vitest";
import { customTool } from "../../src/features/plugins/custom-tool.ts";
import { Toolbox } from "../../src/tools/toolbox.ts";
import { bench } from "./bench.ts";

function translated(name, args, toolbox = new Toolbox()) {
  const call = toolbox.translate({ id: "1", name, arguments: JSON.stringify(args) });
  return [call.name, JSON.parse(call.arguments)];
}

test.each([
  ["view", { filePath: "a", start_line: 3, end_line: 5 }, "read_file", { path: "a", offset: 3, limit: 3 }],
  ["str_replace_editor", { command: "view", path: "a", view_range: [2, -1] }, "read_file", { path: "a", offset: 2 }],
  ["str_replace_editor", { command: "create", path: "a", file_text: "x" }, "write_file", { path: "a", content: "x" }],
  [
    "edit",
    { path: "a", edits: [{ oldText: "x", newText: "y" }] },
    "edit_file",
    { path: "a", edits: [{ old_text: "x", new_text: "y" }] },
  ],
  ["Glob", { pattern: "*.ts" }, "list_files", { glob: "*.ts" }],
  ["Grep", { pattern: "x", "-i": true, "-A": 2, "-B": 4 }, "search", { pattern: "x", ignore_case: true, context: 4 }],
  ["shell", { command: ["bash", "-lc", "a && b"], workdir: "w" }, "run_command", { command: "a && b", cwd: "w" }],
  ["functions.shell", { command: ["echo", "a; b"] }, "run_command", { command: "echo 'a; b'" }],
  ["Bash", { command: "a", timeout: 60_000 }, "run_command", { command: "a", timeout_s: 60 }],
  [
    "TodoWrite",
    { todos: [{ content: "a", status: "in_progress", id: "1" }] },
    "update_plan",
    { steps: [{ title: "a", status: "doing" }] },
  ],
])("%s %j is understood", (name, args, own, ownArgs) => {
  expect(translated(name, args)).toEqual([own, ownArgs]);
});

test.each([
  ["write_file", { path: "a", content: "new", prepend: true }, "prepend"],
  ["write_file", { path: "a", file_path: "b", content: "new" }, "file_path"],
  ["edit_file", { path: "a", edits: [{ old_text: "old", new_text: "new", regex: true }] }, "regex"],
  ["run_command", { command: "echo new > a", env: { A: "1" } }, "env"],
  ["read_file", { path: "a", constructor: 1 }, "constructor"],
])("%s %j is refused, by the argument's name", async (name, args, unknown) => {
  const { use, text } = bench({ a: "old" });
  expect(await use(name, args)).toMatchObject({ status: "failed", text: expect.stringContaining(`"${unknown}"`) });
  expect(text("a")).toBe("old");
});

test("an explanatory argument is ignored", async () => {
  expect(await bench().use("run_command", { command: "true", description: "Checks" })).toMatchObject({ status: "ok" });
});

test("the user's own tool keeps its name and its arguments", () => {
  const toolbox = new Toolbox();
  toolbox.add(customTool({ name: "grep", description: "", handler() {} }, "/"), "plugin");
  expect(translated("grep", { query: "x" }, toolbox)).toEqual(["grep", { query: "x" }]);
});
