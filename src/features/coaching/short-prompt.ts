import type { ShortPrompt } from "../../session/stages.ts";
import { flag, parameters, text } from "../../tools/context.ts";

/**
 * A shorter prompt with fewer tools for small models. Such a model copies words from its prompt into its calls, and
 * fills in every optional argument.
 */
export const SHORT_PROMPT: ShortPrompt = {
  role: "You are a coding assistant in the user's project. Do what the user asks by calling the tools. Read files to answer questions. When it is done, answer briefly.",
  tools: [
    { name: "read_file", description: "Read a file.", parameters: parameters({ path: text() }) },
    {
      name: "write_file",
      description: "Create a file, or save the whole new content of a file.",
      parameters: parameters({ path: text(), content: text() }),
    },
    {
      name: "edit_file",
      description: "Replace old_text with new_text in a file.",
      parameters: parameters({ path: text(), old_text: text(), new_text: text(), "replace_all?": flag() }),
    },
    {
      name: "append_file",
      description: "Add text to the end of a file.",
      parameters: parameters({ path: text(), content: text() }),
    },
    {
      name: "move_file",
      description: "Rename or move a file.",
      parameters: parameters({ source: text(), destination: text() }),
    },
    { name: "delete_file", description: "Delete a file.", parameters: parameters({ path: text() }) },
    { name: "search", description: "Find a word in all files.", parameters: parameters({ pattern: text() }) },
    { name: "run_command", description: "Run a shell command.", parameters: parameters({ command: text() }) },
  ],
};
