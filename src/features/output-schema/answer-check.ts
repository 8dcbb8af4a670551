import type { Ending } from "../../core/events.ts";
import type { Kept } from "../../core/kept.ts";
import type { Log } from "../../core/log.ts";
import { failed } from "../../core/loop.ts";
import { tryJson } from "../../util/text.ts";
import { type OutputSchema, readSchema } from "./schema.ts";

const MAX_RETRIES = 3;
const MAX_PROBLEMS_NAMED = 20;
const RULE = "Your final answer is read by a program. It must be only JSON that fits this JSON Schema:";

/**
 * Validates the final answer against a JSON Schema. If it does not match, the model is told what is wrong and tries
 * again.
 */
export class AnswerCheck {
  /** The JSON of the last answer, if it matches the schema. */
  json?: string;
  readonly #schema: OutputSchema;
  #retries = 0;

  constructor(
    path: string,
    private readonly log: Log,
  ) {
    this.#schema = readSchema(path);
  }

  begin(): void {
    this.#retries = 0;
    this.json = undefined;
    this.log.append({ type: "note", text: `${RULE}\n${this.#schema.json}` });
  }

  listKept(): Kept[] {
    return [{ heading: RULE, text: this.#schema.json }];
  }

  conclude(answer: string): Ending | "continue" | undefined {
    const json = findJson(answer);
    const problems = json === undefined ? ["It is not one JSON value."] : this.#schema.listProblems(JSON.parse(json));
    this.json = problems.length === 0 ? json : undefined;
    if (problems.length === 0) return undefined;
    const named = problems.slice(0, MAX_PROBLEMS_NAMED).join("\n");
    if (this.#retries === MAX_RETRIES) return failed("wrongAnswer", named);
    this.#retries++;
    const text = `Your answer does not fit the schema:\n${named}\nReply with only the corrected JSON.`;
    this.log.append({ type: "note", text });
    return "continue";
  }
}

/**
 * Finds the JSON in an answer: the whole answer, or its only code block. With two blocks there is no guess, because one
 * may be an example. The text is kept as it was written, because parsing would round large numbers.
 */
function findJson(answer: string): string | undefined {
  const blocks = [...answer.matchAll(/^ *```\w*\s*\n(.*?)\n *```\s*$/gms)].map(([, body = ""]) => body);
  const candidates = [answer, ...(blocks.length === 1 ? blocks : [])].map((text) => text.trim());
  return candidates.find((text) => tryJson(text) !== undefined);
}
