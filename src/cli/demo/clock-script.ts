import type { Language } from "../../util/phrase.ts";
import type { ScriptedCall, ScriptedReply, SentMessage } from "./server.ts";
import { texts } from "./texts.ts";

const PROGRAM = `import { appendFileSync } from "node:fs";

const now = new Date();
console.log("It is", now.toISOString());
appendFileSync("runs.log", "ran\\n");
`;

const TEST = `import assert from "node:assert";
import { test } from "node:test";

test("prints the time", async (t) => {
  const log = t.mock.method(console, "log");
  await import(new URL("clock.mjs", import.meta.url));
  assert.match(log.mock.calls[0].arguments.join(" "), /^It is .*\\d/);
});
`;

/** A rule allows this command in the demo, so that the user gets only one approval question. */
export const TEST_COMMAND = "node --test";

/** Chooses the demo's next reply from the request alone, as a model would. So the demo saves real program output. */
export function clockReply(messages: SentMessage[], language: Language, onScreen: boolean): ScriptedReply {
  const start = messages.findLastIndex(({ role }) => role === "user");
  if (!String(messages[start]?.content).includes(texts.request[language])) return { text: texts.onlyScript[language] };
  const turn = messages.slice(start);
  const results = turn.filter(({ role }) => role === "tool").map(({ content }) => content ?? "");
  const tour = onScreen ? texts.tour[language] : "";
  const setback = results.find((text) => /^(denied|failed|cancelled):/.test(text));
  if (setback) return { text: (setback.startsWith("denied") ? texts.denied : texts.failed)[language] + tour };

  const names = turn.flatMap(({ tool_calls: calls = [] }) => calls.map((call) => call.function.name));
  const output = results[names.indexOf("run_command")]?.replace(/^The user changed .*\n/, "") ?? "";
  const plan = (current: number): ScriptedCall => [
    "update_plan",
    {
      steps: texts.steps.map((title, i) => ({
        title: title[language],
        status: ["done", "doing", "todo"][Math.sign(i - current) + 1],
      })),
    },
  ];
  const replies: ScriptedReply[] = [
    { reasoning: texts.thought[language], text: texts.look[language], calls: [plan(0), ["list_files", {}]] },
    { text: texts.write[language], calls: [["write_file", { path: "clock.mjs", content: PROGRAM }]] },
    {
      text: texts.edit[language],
      calls: [["edit_file", { path: "clock.mjs", old_text: "toISOString", new_text: "toLocaleString" }], plan(1)],
    },
    { text: texts.run[language], calls: [["run_command", { command: "node clock.mjs" }]] },
    { text: texts.save[language], calls: [["write_file", { path: "result.txt", content: `${output}\n` }], plan(3)] },
    {
      text: texts.test[language],
      calls: [
        ["write_file", { path: "clock.test.mjs", content: TEST }],
        ["run_command", { command: TEST_COMMAND }],
        plan(4),
      ],
    },
  ];
  return (
    replies[turn.filter(({ role }) => role === "assistant").length] ?? { text: texts.done(output)[language] + tour }
  );
}
