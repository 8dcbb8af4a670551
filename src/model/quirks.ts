import type { Failure, JsonObject } from "../core/events.ts";
import type { Endpoint } from "./endpoint.ts";

/** What refusals have taught about one endpoint and model. */
export interface Quirks {
  baseUrl?: string;
  api?: "chat" | "responses";
  window?: number;
  /** Optional body fields that it refuses. */
  omit?: string[];
  outputField?: "max_tokens" | "max_completion_tokens";
  outputLimit?: number;
  reasoning?: "strip" | "pad";
  reasoningOff?: true;
  signatures?: "strip" | "pad";
  emptyContent?: "null" | "text";
  noCacheMarkers?: true;
  noImages?: true;
  shortIds?: true;
  bridgeAfterTool?: true;
}

export interface Memory {
  recall(key: string): Quirks;
  keep(key: string, quirks: Quirks): void;
}

const REQUIRED_FIELDS = ["model", "messages", "input", "instructions", "tools", "stream"];
const UNWANTED = "(unsupported|not (permitted|allowed|supported)|extra_forbidden|unknown|unrecognized|unexpected)";
const unwanted = (field: string): RegExp => new RegExp(`^(?=.*(${field}))(?=.*${UNWANTED})`, "is");

/** Refusal → adjustment. The first row that would change something is applied. */
const LESSONS: [RegExp, Quirks][] = [
  [
    /only supported in v1\/responses|not supported .*in \/v1\/chat\/completions|use (the )?(\/?v1\/)?responses/i,
    { api: "responses" },
  ],
  [/reasoning_content.*(must be passed back|is missing)|Missing .?reasoning_content/i, { reasoning: "pad" }],
  [unwanted("reasoning_content|reasoning_details|[.'\"]reasoning['\"\\\\]"), { reasoning: "strip" }],
  [/Invalid .?signature.? in .?thinking|encrypted.content.*(verified|decrypted)/i, { reasoning: "strip" }],
  [/missing a thought_signature/i, { signatures: "pad" }],
  [unwanted("extra_content"), { signatures: "strip" }],
  [/cache_control/, { noCacheMarkers: true }],
  [/content blocks must be non-empty/i, { emptyContent: "null" }],
  [
    /content type: (<|\\u003c)nil|content\W.{0,40}(null|None|is required|field required)|missing field .?content/i,
    { emptyContent: "text" },
  ],
  [
    /with a length of 9|(call_id|tool_calls.{0,12}id).{0,80}maximum length|tool_use.{0,3}id.{0,40}match pattern/is,
    { shortIds: true },
  ],
  [/role .{1,2}user.{1,2} after role .{1,2}tool|roles must alternate/i, { bridgeAfterTool: true }],
  [unwanted("image_url|image input|images"), { noImages: true }],
];

/** What to do differently after this refusal of `body`, if anything. */
export function learn(failure: Failure, body: JsonObject, quirks: Quirks, endpoint: Endpoint): Quirks | undefined {
  const text = failure.raw ?? "";
  const isNew = (lesson: Quirks): boolean =>
    Object.entries(lesson).some(([name, value]) => quirks[name as keyof Quirks] !== value);
  // Where the Responses API was asked for but is missing, tools still work on chat with reasoning off.
  if (failure.kind === "path" && quirks.api === "responses") return { api: "chat", reasoningOff: true };
  const apiIsSettled = endpoint.api !== undefined || quirks.reasoningOff;
  const lessons = LESSONS.filter(([pattern, lesson]) => pattern.test(text) && !(lesson.api && apiIsSettled));
  const aboutRequest = failure.kind === "refused" || failure.kind === "server";
  return [
    ...lessons.map(([, lesson]) => lesson),
    outputLimitLesson(text, body),
    aboutRequest ? optionalFieldLesson(text, body, quirks) : undefined,
  ].find((lesson) => lesson && isNew(lesson));
}

function outputLimitLesson(text: string, body: JsonObject): Quirks | undefined {
  const asked = body.max_tokens ?? body.max_completion_tokens ?? body.max_output_tokens;
  const most =
    /(?:max_\w*tokens.{0,60}?(?:\[1, ?|at most |less than or equal to \W?|<= ?)|can only afford )(\d+)/is.exec(
      text,
    )?.[1];
  return Number(most) > 0 && Number(most) < Number(asked) ? { outputLimit: Number(most) } : undefined;
}

function optionalFieldLesson(text: string, body: JsonObject, quirks: Quirks): Quirks | undefined {
  const words = new Set(text.match(/\w+/g));
  const field = Object.keys(body).find(
    (name) => !REQUIRED_FIELDS.includes(name) && body[name] !== undefined && words.has(name),
  );
  if (field === "max_tokens" && !quirks.outputField) return { outputField: "max_completion_tokens" };
  return field ? { omit: [...(quirks.omit ?? []), field] } : undefined;
}

/** A lesson as the trace shows it. */
export const describeLesson = (lesson: Quirks): string =>
  Object.entries(lesson)
    .map(([name, value]) => (value === true ? name : `${name}: ${[value].flat().at(-1)}`))
    .join(", ");
