import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { readArguments } from "../../src/cli/arguments.ts";
import { MODES } from "../../src/core/events/decision.ts";
import { COMMANDS } from "../../src/features/index.ts";
import { parseConfig } from "../../src/settings/config-schema.ts";
import { bench, tempHome } from "../support/bench.ts";
import { DONE, serve } from "../support/endpoint.ts";
import { tempFolder } from "../support/folder.ts";

// What has been released. A name may join these lists, and none may ever leave.

const names = (text) => text.trim().split(/\s+/);
const dist = (name) => join(import.meta.dirname, "../../dist", name);

test.each(names("demo doctor models workflow sessions trace undo redo trust acp export diff mcp receipt prove copies"))(
  "reins %s is a command",
  (name) => {
    expect(readArguments([name]).command.name).toBe(name);
  },
);

test.each([
  ...names("-p --print --json --plain -c --continue --trust -h --help -v --version").map((flag) => [[flag]]),
  ...names("-w --workspace -m --model --base-url --mode --allow --resume --config --add-dir").map((flag) => [
    [flag, "x"],
  ]),
  ...names("--until --protect --only --worktree").map((flag) => [[flag, "x"]]),
  ...names("--max-steps --max-cost --max-minutes").map((flag) => [[flag, "3"]]),
  [["--lang", "zh"]],
  [["--fork", "-c"]],
  ...names("--dry-run --files-only --conversation-only").map((flag) => [[flag, "undo"]]),
  [["--search", "x", "sessions"]],
  [["--html", "x", "trace"]],
  [["--otlp", "x", "trace"]],
  [["--setup", "acp"]],
])("%j is accepted", (args) => {
  expect(readArguments(args).text).toBe("");
});

test.each(names("bash zsh fish"))("reins completions %s is a command", (shell) => {
  expect(readArguments(["completions", shell])).toMatchObject({ command: { name: "completions" }, text: shell });
});

test.each([
  "list",
  "import --yes",
  "add a --project --env A=b -e B=c -- run",
  "add a --transport sse --header A:b -H B:c https://example.com",
  ...names("remove enable disable login logout").map((verb) => `${verb} a`),
])("reins mcp %s is a command", (words) => {
  expect(readArguments(["mcp", ...names(words)]).command.name).toBe(`mcp ${names(words)[0]}`);
});

test.each([
  [["why", "a b.ts:12"], "why"],
  [["why is the build slow"], ""],
  [names("fix the tests"), ""],
])("%j is the command %s", (args, command) => {
  expect(readArguments(args).command.name).toBe(command);
});

test("the slash commands and the modes", () => {
  const released = `help undo redo rewind diff model mode new resume compact context workflow init rules tools mcp jobs
    copy trace setup exit quit add-dir effort clear rename export find review
    receipt verify until protect only max-cost max-minutes prove bisect worktree apply try fork btw commit remember`;
  const offered = COMMANDS.map(({ name }) => name);
  expect(offered).toEqual(expect.arrayContaining(names(released)));
  expect(MODES).toEqual(expect.arrayContaining(names("plan review ask auto full")));
});

test.each(
  Object.entries({
    read_file: "path offset limit encoding symbol outline",
    write_file: "path content append",
    edit_file: "path old_text new_text replace_all edits encoding",
    list_files: "path glob",
    search: "pattern path glob context files_only ignore_case",
    run_command: "command cwd timeout_s background outside_sandbox",
    job: "id action wait_s",
    update_plan: "steps",
    web_fetch: "url offset",
    delegate: "task agent",
  }),
)("the tool %s takes %s", async (name, args) => {
  const { say, endpoint, workspace } = await bench([DONE]);
  await say();
  expect(JSON.stringify(endpoint.last.body.tools)).toMatch(new RegExp(`"${name}"| ${name}\\(`));
  const { parameters } = workspace.project.toolbox.toolsFor({}).get(name);
  expect(Object.keys(parameters.properties)).toEqual(expect.arrayContaining(names(args)));
});

const TUNING = `api = "responses"
tools = true
idle_timeout_s = 1
max_retries = 1
reasoning_effort = "low"
temperature = 1
max_output_tokens = 1
accept_unfinished = true
headers = { a = "b" }
body = { a = 1 }`;

const SETTINGS = `[model]
${TUNING}
[endpoints.a]
base_url = "a"
api_key_env = "A"
model = "a"
${TUNING}
[prices.a]
input = 1
output = 1
cached = 1
currency = "¥"
[permissions]
mode = "auto"
allow = ["a"]
deny = ["b"]
pass_env = ["C"]
secret = ["d"]
sandbox_read = ["e"]
protect = ["f"]
only = ["g"]
rehearse = true
[[hooks]]
on = "after_tool"
tools = ["a"]
command = "a"
timeout_s = 1
outside_sandbox = true
[storage]
max_size_mb = 100
[screen]
trace_percent = 30
ambiguous_width = "wide"
notify = "off"
[undo]
max_size_mb = 100
[context]
max_tokens = 1000
compact_threshold = 0.5
keep_recent_messages = 1
system = { role_file = "a", tools_file = "b" }
compact = { strategy = "summarize_then_truncate", summary_model = "a", preserve_tool_calls = false }
tool_result = { max_inline_chars = 100, overflow_action = "write_to_home", workspace_dir = "a" }`;

test("every setting is known", () => {
  const warnings = [];
  parseConfig(SETTINGS, "config.toml", warnings);
  expect(warnings).toEqual([]);
});

test("the events and their fields are in the library's types", () => {
  const payloads = readdirSync(dist("types/core/events")).map((file) => `events/${file}`);
  const declared = ["events.d.ts", ...payloads]
    .map((file) => readFileSync(dist(`types/core/${file}`), "utf8"))
    .join("");
  const types = `session setup mode user note notice request retry reply asked decision result changes plan compaction
    undo redo ended rehearsal review hook hookResult child known limits check receipt aside proof`;
  const fields = `seq at id version workspace title forkedFrom system tools mode text attachments steering step model host
    tokens cacheBreak summary failure waitMs change calls usage input output cached cost reasoning cut refused bySkill call allowed by
    reason rules name status ms diff exitCode of files total uncovered steps goal keepFrom pinned before after from kept
    cause about root topic folders on command agent event walls masked job images restored filesFrom record`;
  const declaredTypes = new Set(declared.match(/(?<=\btype: ")\w+/g));
  expect([...declaredTypes].sort()).toEqual(names(types).sort());
  expect(names(fields).filter((field) => !new RegExp(`\\b${field}\\??:`).test(declared))).toEqual([]);
});

test("the library exports what it did, and no more than is listed here", async () => {
  const library = await import(dist("index.mjs"));
  expect(Object.keys(library)).toEqual(["createAgent"]);
  const declared = readFileSync(dist("types/index.d.ts"), "utf8");
  expect(declared.match(/(?<=export interface )\w+|(?<=export type \{ ).*(?= \})/g).join(", ")).toBe(
    "Event, HookDefinition, Mode, Receipt, ToolDefinition, ApprovalRequest, AgentOptions, Agent",
  );
  const options = "workspace baseUrl apiKey model mode allow maxSteps config trust approve onNotice";
  expect(names(options).filter((option) => !declared.includes(` ${option}?`))).toEqual([]);

  tempHome();
  const agent = await library.createAgent({ workspace: tempFolder().root, baseUrl: (await serve([])).url, model: "m" });
  onTestFinished(() => agent.close());
  expect([...Object.keys(agent), ...Object.keys(agent.tools)].sort()).toEqual(
    names("tools hooks subscribe chat workflow receipt interrupt close register").sort(),
  );
});
