import { expect, test } from "vitest";
import { customTool } from "../../src/features/plugins/custom-tool.ts";
import { bench } from "./bench.ts";

const tool = (name) => customTool({ name, description: "", handler() {} }, "/");

test("the built-in tools have the documented names and arguments", () => {
  const signatures = bench()
    .toolbox.list()
    .map(({ spec: { name, parameters } }) => {
      const fields = Object.keys(parameters.properties).map((field) =>
        parameters.required?.includes(field) ? field : `${field}?`,
      );
      return `${name} ${fields.join(" ")}`;
    });
  expect(signatures).toEqual([
    "read_file path offset? limit? symbol? outline? encoding?",
    "write_file path content append?",
    "edit_file path edits? encoding?",
    "list_files path? glob?",
    "search pattern path? glob? context? files_only? ignore_case?",
    "run_command command cwd? timeout_s? background? interactive? outside_sandbox?",
    "job id action? text? wait_s?",
    "update_plan steps",
    "web_fetch url offset?",
  ]);
});

test("added tools are sorted by name, and are removed with their source", () => {
  const { toolbox } = bench();
  const added = () =>
    toolbox
      .list()
      .slice(9)
      .map(({ spec }) => spec.name);
  toolbox.add(tool("b"), "one");
  toolbox.add(tool("a"), "two");
  expect(added()).toEqual(["a", "b"]);
  toolbox.removeFrom("two");
  expect({ listed: added(), hasRemovedTool: toolbox.toolsFor().has("a") }).toEqual({
    listed: ["b"],
    hasRemovedTool: false,
  });
});

test("a user's tool replaces a built-in one, except the file, search, command and job tools", () => {
  const { toolbox } = bench();
  const canReplace = ({ spec: { name } }) => {
    try {
      toolbox.add(tool(name), "mine");
      return true;
    } catch {
      return false;
    }
  };
  const replaced = toolbox.list().filter(canReplace);
  expect(replaced.map(({ spec }) => spec.name)).toEqual(["update_plan", "web_fetch"]);
});

test("a duplicate name and a tool over the limit are refused", () => {
  const { toolbox } = bench();
  expect(() => toolbox.add(tool("search"), "one")).toThrow("taken by Reins");
  for (let i = 9; i < 128; i++) toolbox.add(tool(`t${i}`), "one");
  expect(() => toolbox.add(tool("last"), "one")).toThrow("limit of 128");
});

test("update_plan accepts only a valid checklist", async () => {
  const { use, plans } = bench();
  const step = { title: "Test", status: "done" };
  expect((await use("update_plan", { steps: [{ ...step, id: 1 }] })).text).toBe("Plan shown: 1 of 1 done.");
  expect((await use("update_plan", { steps: [{ ...step, status: "soon" }] })).text).toContain("todo");
  expect((await use("update_plan", { steps: Array(51).fill(step) })).text).toContain("at most 50");
  expect(plans).toEqual([[step]]);
});
