import { quoteWord } from "../util/shell-words.ts";
import { isObject, type JsonObject } from "../util/text.ts";

/** Converts another assistant's argument to our arguments. Returns undefined if we have no equivalent. */
type Convert = (value: unknown, args: JsonObject) => JsonObject | undefined;

export interface Dialect {
  names: string;
  /** Maps each of our argument names to other assistants' names for the same argument. */
  same?: Record<string, string>;
  converted?: Record<string, Convert>;
  /** For each of our list arguments, how the fields of its items are translated. */
  items?: Record<string, Omit<Dialect, "names">>;
}

/** Accepts and drops an argument if its value is `usual`, which asks for what our tool does anyway. */
const onlyIf =
  (usual: unknown): Convert =>
  (value) =>
    String(value) === String(usual) ? {} : undefined;
const writeMode: Convert = (mode, args) =>
  /^a(ppend)?$/.test(String(mode)) ? { append: true } : onlyIf("w")(mode, args);
const label: Convert = () => ({});
const isOn = (value: unknown): boolean => String(value).toLowerCase() === "true";

const PATH = "file_path file filename absolute_path target_file relative_path";
const FOLDER = "dir dir_path directory directory_path folder target_directory";
const REPLACEMENT = {
  same: {
    old_text: "old_string old_str old search find",
    new_text: "new_string new_str new replace replacement",
    replace_all: "all allow_multiple",
  },
  converted: { expectedreplacements: onlyIf(1) },
};
const STATUSES: Record<string, string> = { pending: "todo", in_progress: "doing", completed: "done" };
const MAX_TIMEOUT_S = 3600;

const firstLine = (args: JsonObject): number =>
  Number(Object.entries(args).find(([name]) => /^(offset|start|startline|linestart)$/.test(keyOf(name)))?.[1] ?? 1);
const upTo = (first: number, last: unknown): JsonObject =>
  Number(last) < 0 ? {} : { limit: Math.max(1, Number(last) - first + 1) };
const endLine: Convert = (last, args) => upTo(firstLine(args), last);
const around: Convert = (_, args) => ({
  context: Math.max(...["-A", "-B", "-C"].map((name) => Number(args[name] ?? 0))),
});

/**
 * Converts a question's options to plain texts. Other assistants give each option of a question a label and a
 * description.
 */
function optionTexts(options: unknown): unknown {
  if (!Array.isArray(options)) return options;
  return options.map((each) => (isObject(each) ? [each.label, each.description].filter(Boolean).join(": ") : each));
}

/**
 * Tool and argument names that models have learned from other assistants. They are accepted, but are not in the prompt.
 */
export const DIALECTS: Record<string, Dialect> = {
  read_file: {
    names: "read view view_file view_image open_file cat",
    same: { path: PATH, offset: "start start_line line_start", limit: "max_lines num_lines line_count" },
    converted: {
      endline: endLine,
      lineend: endLine,
      end: endLine,
      viewrange: (range) =>
        Array.isArray(range) ? { offset: range[0], ...upTo(Number(range[0]), range[1]) } : undefined,
    },
  },
  write_file: {
    names: "write create create_file write_to_file",
    same: { path: PATH, content: "contents text file_text file_content" },
    converted: { overwrite: onlyIf(true), mode: writeMode, encoding: onlyIf("utf-8") },
  },
  edit_file: {
    names: "edit multi_edit str_replace replace search_replace replace_string_in_file insert apply_patch",
    same: { path: PATH, ...REPLACEMENT.same, new_text: `${REPLACEMENT.same.new_text} insert_text` },
    converted: REPLACEMENT.converted,
    items: { edits: REPLACEMENT },
  },
  list_files: {
    names: "ls list list_dir list_directory glob find find_files",
    same: { path: FOLDER, glob: "pattern glob_pattern" },
    converted: { recursive: onlyIf(true) },
  },
  search: {
    names: "grep rg ripgrep grep_search grep_files search_files search_file_content",
    same: {
      pattern: "query regex",
      path: `${PATH} ${FOLDER}`,
      glob: "include include_pattern file_pattern",
      context: "context_lines",
      ignore_case: "-i case_insensitive",
    },
    converted: {
      a: around,
      b: around,
      c: around,
      n: onlyIf(true),
      literal: onlyIf(false),
      casesensitive: (value) => ({ ignore_case: !isOn(value) }),
      outputmode: (mode) => ({ files_only: mode !== "content" }),
    },
  },
  run_command: {
    names:
      "bash sh shell terminal exec container.exec exec_command execute_bash execute_command local_shell shell_command run_shell_command run_terminal_cmd run_in_terminal",
    same: {
      cwd: `workdir working_dir working_directory ${FOLDER}`,
      timeout_s: "timeout_seconds timeout_sec",
      background: "run_in_background is_background",
      interactive: "tty pty",
    },
    converted: {
      command: commandLine,
      cmd: commandLine,
      // Some assistants use seconds and some milliseconds. If the value could be either, the longer wait is the safe
      // choice.
      timeout: (time) => ({ timeout_s: Number(time) > MAX_TIMEOUT_S ? Number(time) / 1000 : time }),
      timeoutms: (ms) => ({ timeout_s: Number(ms) / 1000 }),
    },
  },
  web_fetch: { names: "fetch fetch_url", same: { url: "uri", offset: "start_index" }, converted: { prompt: label } },
  delegate: { names: "task agent subagent", same: { task: "prompt", agent: "subagent_type agent_type" } },
  job: {
    names: "bash_output write_stdin",
    same: { id: "job_id bash_id session_id", text: "input chars", wait_s: "wait timeout_s" },
  },
  ask_user: {
    names: "ask_user_question ask_question ask_followup_question request_user_input",
    same: { multiple: "multi_select" },
    converted: {
      header: label,
      options: (options) => ({ options: optionTexts(options) }),
      questions(questions) {
        if (!Array.isArray(questions) || questions.length === 0 || !questions.every(isObject)) return undefined;
        const [first, ...further] = questions.map(({ question, options, multiSelect, multiple = multiSelect }) => ({
          question,
          options: optionTexts(options),
          multiple,
        }));
        return further.length > 0 ? { ...first, further } : first;
      },
    },
  },
  update_plan: {
    names: "todo_write write_todos",
    same: { steps: "plan todos" },
    items: {
      steps: {
        same: { title: "step content" },
        converted: {
          status: (status) => ({ status: Object.hasOwn(STATUSES, String(status)) ? STATUSES[String(status)] : status }),
          id: label,
          priority: label,
          activeform: label,
        },
      },
    },
  },
};

/** Normalizes a name, because letter case and separators differ between assistants. */
export const keyOf = (name: string): string => name.toLowerCase().replace(/[_-]/g, "");
export const isAmong = (name: string, names: string): boolean =>
  names.split(" ").some((each) => keyOf(each) === keyOf(name));

/** Joins a list of words into a quoted command line. For `bash -c LINE`, it returns the line itself. */
function commandLine(value: unknown): JsonObject {
  if (!Array.isArray(value)) return { command: value };
  const words = value.map(String);
  const [program = "", flag = "", line] = words;
  if (words.length === 3 && /(^|\/)(ba)?sh$/.test(program) && /^-l?c$/.test(flag)) return { command: line };
  return { command: words.map(quoteWord).join(" ") };
}
