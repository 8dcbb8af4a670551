import type { ModelQuestion } from "../../core/question.ts";
import { untilAborted } from "../../core/tool.ts";
import { type BuiltInTool, flag, parameters, text } from "../../tools/context.ts";

interface Asked {
  question: string;
  options?: string[];
  multiple?: boolean;
}

const MAX_QUESTIONS = 8;
const MAX_OPTIONS = 30;
const DECLINED =
  "The user closed the question without an answer. Do not ask it again. If the work depends on it, stop and say so.";

const QUESTION = parameters({ question: text(), "options?": { type: "array", items: text() }, "multiple?": flag() });

export const askUser: BuiltInTool<Asked & { further?: Asked[] }> = {
  name: "ask_user",
  description: "Ask the user what only they can decide. They can always answer freely.",
  parameters: QUESTION,
  // Also accepted, because Claude Code's version of this tool takes several questions in one call.
  unlisted: { further: { type: "array", items: QUESTION } },
  prepare({ further = [], ...first }, { ask }) {
    const all = [first, ...further].map(readQuestion);
    if (all.length > MAX_QUESTIONS) throw new Error(`ask at most ${MAX_QUESTIONS} questions at a time.`);
    return {
      effect: { kind: "none" },
      async run({ signal }) {
        const lines: string[] = [];
        for (const question of all) {
          const answers = ask && (await untilAborted(ask(question, signal), signal));
          signal.throwIfAborted();
          if (all.length > 1) lines.push(question.question);
          if (!answers) return { text: [...lines, DECLINED].join("\n") };
          lines.push(`The user answered: ${answers.join("; ") || "none of these"}`);
        }
        return { text: lines.join("\n") };
      },
    };
  },
};

function readQuestion({ question, options = [], multiple = false }: Asked): ModelQuestion {
  if (!question.trim()) throw new Error("question is empty.");
  if (options.length > MAX_OPTIONS) throw new Error(`offer at most ${MAX_OPTIONS} options.`);
  const distinct = new Set(options.map((option) => option.trim()).filter(Boolean));
  return { question: question.trim(), options: [...distinct], multiple };
}
