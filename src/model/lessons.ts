import type { Failure } from "../core/events/reply.ts";
import type { JsonObject } from "../util/text.ts";
import type { Api } from "./endpoint.ts";
import { parseContextWindow } from "./errors.ts";

/** The adjustments that an endpoint and model need, as learned from their error messages. */
export interface Quirks {
  baseUrl?: string;
  api?: Api;
  window?: number;
  /**
   * The window size that the model list gave when `window` was learned. If it changes, the server has been
   * reconfigured.
   */
  statedWindow?: number;
  /** Optional body fields that the endpoint refuses. */
  omit?: string[];
  outputLimit?: number;
  /** The output limit to send if the user has set none, because the endpoint requires one. */
  defaultLimit?: number;
  /** The number of output tokens that the account balance or the context window currently allows. It is not stored. */
  outputBudget?: number;
  /** The output limit to send when the user has set none, since the model can write more than the default. It is not stored. */
  raisedLimit?: number;
  reasoning?: "strip" | "pad";
  reasoningOff?: true;
  signatures?: "strip" | "pad";
  emptyContent?: "null" | "text";
  noCacheMarkers?: true;
  noEagerInput?: true;
  noReasoningSummary?: true;
  thinkingBudget?: true;
  noSystemRole?: true;
  singleCalls?: true;
  shortIds?: true;
  bridgeAfterTool?: true;
  /** Which tools get a simplified schema: those with alternatives at the top level, or all tools. */
  plainSchemas?: "alternatives" | "all";
}

export interface LessonStore {
  recall(key: string): Quirks;
  keep(key: string, quirks: Quirks): void;
}

const REQUIRED_FIELDS = ["model", "messages", "input", "instructions", "system", "tools", "stream", "store"];
const MIN_USEFUL_OUTPUT = 1000;
const USUAL_OUTPUT_LIMIT = 8192;
const MAX_GUESSED_OUTPUT = 128_000;
const UNWANTED =
  "(unsupported|not (permitted|allowed|supported)|extra_forbidden|unknown|unrecognized|unexpected|not support)";
const unwanted = (field: string): RegExp => new RegExp(`^(?=.*(${field}))(?=.*${UNWANTED})`, "is");

const ABOUT_SCHEMAS =
  /function_?declarations|input_schema|function\.parameters|tools\W{1,3}\d+\W{1,3}parameters|schema for (function|tool)|(function|tool)('s)? schema|flavored json schema|schema conversion|(parse|compile) grammar|Unknown name \W{1,2}(\$\w+|const|additionalProperties|propertyNames|exclusiveM\w+)/i;

const SAMPLING_FIELDS = ["temperature", "top_p", "top_k"];
/** Matches a sampling field that is refused because thinking is on. Thinking matters more, so the field is dropped. */
const SAMPLING_CONFLICT =
  /^(?=.*\b(temperature|top_[pk])\b)(?=.*\b(when|while|with|in)\b[^.]{0,30}(thinking|reasoning|adaptive))/is;

/** Maps the text of a refusal to the adjustment that fixes it. */
const LESSONS: [RegExp, Quirks][] = [
  [
    /only supported in v1\/responses|not supported .*in \/v1\/chat\/completions|use (the )?(\/?v1\/)?responses/i,
    { api: "responses" },
  ],
  [/tools with reasoning_effort are not supported/i, { reasoningOff: true }],
  [
    /(reasoning_content|content\[\]\.thinking).*(must be passed back|is missing)|Missing .?reasoning_content/i,
    { reasoning: "pad" },
  ],
  [unwanted("reasoning_content|reasoning_details|thinking_blocks|[.'\"]reasoning['\"\\\\]"), { reasoning: "strip" }],
  [
    /adaptive|output_config|thinking.{0,20}display|effort parameter|budget_tokens.{0,20}required/i,
    { thinkingBudget: true },
  ],
  [/eager_input_streaming/, { noEagerInput: true }],
  [/reasoning\W{1,3}summar/i, { noReasoningSummary: true }],
  [/missing a thought_signature/i, { signatures: "pad" }],
  [unwanted("extra_content"), { signatures: "strip" }],
  [/cache_control/, { noCacheMarkers: true }],
  [/content blocks must be non-empty/i, { emptyContent: "null" }],
  [
    /content type: (<|\\u003c)nil|content\W.{0,40}(null|None|is required|field required)|missing field .?content/i,
    { emptyContent: "text" },
  ],
  [
    /with (a )?length (of )?9|(call_id|tool_calls.{0,12}id).{0,80}maximum length|tool_use.{0,3}id.{0,40}match pattern/is,
    { shortIds: true },
  ],
  [/role .{1,2}user.{1,2} after role .{1,2}tool|roles must alternate/i, { bridgeAfterTool: true }],
  [
    /system (role|messages?|prompts?|instructions?) (is |are )?not (supported|enabled)|only user and assistant roles/i,
    { noSystemRole: true },
  ],
  [/only supports? (a )?single tool.?calls?|(only|exactly) one tool.?call/i, { singleCalls: true }],
  [
    /max_\w*tokens\W.{0,40}(required|must be (set|specified|provided))|(missing|required)\W.{0,40}max_\w*tokens/is,
    { defaultLimit: USUAL_OUTPUT_LIMIT },
  ],
  [/(one|any|all)Of.{0,80}top.level/is, { plainSchemas: "alternatives" }],
  [ABOUT_SCHEMAS, { plainSchemas: "all" }],
];

/** Lists the adjustments that this refusal of `body` suggests, the most likely first. */
export function inferLessons({ kind, status, raw = "" }: Failure, body: JsonObject, quirks: Quirks): Quirks[] {
  // If an error asked for the Responses API but the endpoint lacks it, use Chat Completions with reasoning off, where
  // tools still work.
  const missing = kind === "path" || status === 501 || /not implemented/i.test(raw);
  if (missing && quirks.api === "responses") return [{ api: "chat", reasoningOff: true }];
  const aboutForm = ["refused", "server", "path", "model", "noTools"].includes(kind);
  const rows = LESSONS.filter(([pattern, { api }]) => aboutForm && pattern.test(raw) && !(api && quirks.reasoningOff));
  // Never simplify fewer tool schemas than before, because the earlier error would come back.
  const lessons = rows
    .map(([, lesson]) => lesson)
    .filter(({ plainSchemas }) => !plainSchemas || quirks.plainSchemas !== "all");
  const conflicting = aboutForm && SAMPLING_CONFLICT.test(raw) ? optionalFieldsIn(raw, body) : [];
  const sampling = conflicting.filter((field) => SAMPLING_FIELDS.includes(field));
  return [
    ...sampling.map((field) => omitting(field, quirks)),
    ...lessons,
    ...outputLessons(raw, body, kind === "overflow"),
  ];
}

const omitting = (field: string, { omit = [] }: Quirks): Quirks => ({ omit: [...omit, field] });

/** For each optional field that a refusal mentions, returns the adjustment that omits it. */
export function inferOmissions({ kind, raw = "" }: Failure, body: JsonObject, quirks: Quirks): Quirks[] {
  // A temporary server error may mention a field without rejecting it.
  const objects = kind === "refused" || (kind === "server" && unwanted("").test(raw));
  if (!objects) return [];
  const omissions = optionalFieldsIn(raw, body).map((field) => omitting(field, quirks));
  // As a last resort, simplify the tool schemas, because many gateways reject a schema keyword without naming it.
  return [...omissions, { plainSchemas: "all" }];
}

/**
 * Whether a request adjustment applies to the endpoint in general, and so should be stored. An adjustment that turns a
 * feature off is stored only if the refusal says that the feature is unsupported, because a mere mention may concern
 * only this request.
 */
export function isLasting(
  { omit, noCacheMarkers, outputBudget, raisedLimit, plainSchemas }: Quirks,
  { raw = "" }: Failure,
): boolean {
  if (outputBudget || raisedLimit) return false;
  if (plainSchemas === "all") return ABOUT_SCHEMAS.test(raw);
  if (omit && SAMPLING_CONFLICT.test(raw)) return true;
  return !(omit || noCacheMarkers) || unwanted("").test(raw) || /only \S+ is allowed|deprecated|不支持/i.test(raw);
}

/**
 * Raises the output limit after thinking has used it all: to the model's own limit, or else to a guess that a refusal
 * can lower.
 */
export function raiseOutputLimit({ usage }: Failure, { raisedLimit }: Quirks, stated?: number): Quirks[] {
  const used = usage?.output ?? USUAL_OUTPUT_LIMIT;
  const limit = stated ?? Math.min(used * 4, MAX_GUESSED_OUTPUT);
  return raisedLimit || limit <= used ? [] : [{ raisedLimit: limit }];
}

function outputLessons(text: string, body: JsonObject, overflowed: boolean): Quirks[] {
  const asked = Number(body.max_tokens ?? body.max_completion_tokens ?? body.max_output_tokens);
  const outputLimit = Number(
    /max_\w*tokens.{0,60}?(?:\[1, ?|at most |less than or equal to \W?|<= ?|: \d+ > )(\d+)/is.exec(text)?.[1],
  );
  if (outputLimit > 0 && outputLimit < asked) return [{ outputLimit }];
  const affordable = Number(/can only afford (\d+)/.exec(text)?.[1]);
  if (affordable >= MIN_USEFUL_OUTPUT) return [{ outputBudget: affordable }];
  // Some endpoints count the output limit as part of the context window. If the limit is too large, compacting cannot
  // help, so lower it.
  const share = Math.floor(Number(parseContextWindow(text)) / 4);
  return overflowed && share < asked ? [{ outputBudget: share }] : [];
}

/**
 * Lists the optional fields that an error mentions, in order. The order matters, because the error may go on to list
 * the allowed fields.
 */
const optionalFieldsIn = (text: string, body: JsonObject): string[] =>
  [...new Set(text.match(/\w+/g))].filter((word) => Object.hasOwn(body, word) && !REQUIRED_FIELDS.includes(word));

/** Describes the learned adjustments to requests, for the trace and `reins doctor`. */
export const describeLesson = (lesson: Quirks): string =>
  Object.entries(lesson)
    .map(([name, value]) => (value === true ? name : `${name}: ${[value].flat().join(" ")}`))
    .join(", ");
