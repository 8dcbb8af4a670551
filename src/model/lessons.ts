import type { Failure, JsonObject } from "../core/events.ts";
import { windowIn } from "./errors.ts";

/** What refusals have taught about one endpoint and model. */
export interface Quirks {
  baseUrl?: string;
  api?: "chat" | "responses";
  window?: number;
  /** Optional body fields that it refuses. */
  omit?: string[];
  outputLimit?: number;
  /** The output that the balance or the window has room for just now. It is not stored. */
  outputRoom?: number;
  reasoning?: "strip" | "pad";
  reasoningOff?: true;
  signatures?: "strip" | "pad";
  emptyContent?: "null" | "text";
  noCacheMarkers?: true;
  noImages?: true;
  shortIds?: true;
  bridgeAfterTool?: true;
}

export interface LessonStore {
  recall(key: string): Quirks;
  keep(key: string, quirks: Quirks): void;
}

const REQUIRED_FIELDS = ["model", "messages", "input", "instructions", "tools", "stream", "store"];
const LEAST_USEFUL_OUTPUT = 1000;
const UNWANTED =
  "(unsupported|not (permitted|allowed|supported)|extra_forbidden|unknown|unrecognized|unexpected|not support)";
const unwanted = (field: string): RegExp => new RegExp(`^(?=.*(${field}))(?=.*${UNWANTED})`, "is");

/** EndpointError → adjustment. */
const LESSONS: [RegExp, Quirks][] = [
  [
    /only supported in v1\/responses|not supported .*in \/v1\/chat\/completions|use (the )?(\/?v1\/)?responses/i,
    { api: "responses" },
  ],
  [/tools with reasoning_effort are not supported/i, { reasoningOff: true }],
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
  [unwanted("image_url|images"), { noImages: true }],
  [/image input|not a multimodal/i, { noImages: true }],
];

/** What might be done differently after this refusal of `body`, the likeliest first. */
export function lessonsFrom({ kind, status, raw = "" }: Failure, body: JsonObject, quirks: Quirks): Quirks[] {
  // Where a refusal called for the Responses API but it is missing, tools still work on chat with reasoning off.
  const missing = kind === "path" || status === 501 || /not implemented/i.test(raw);
  if (missing && quirks.api === "responses") return [{ api: "chat", reasoningOff: true }];
  const aboutForm = ["refused", "server", "path", "model"].includes(kind);
  const rows = LESSONS.filter(([pattern, { api }]) => aboutForm && pattern.test(raw) && !(api && quirks.reasoningOff));
  // A server's passing trouble may mention a field without objecting to it.
  const objects = kind === "refused" || (kind === "server" && unwanted("").test(raw));
  return [
    ...rows.map(([, lesson]) => lesson),
    ...outputLessons(raw, body, kind === "overflow"),
    ...(objects ? optionalFieldsIn(raw, body) : []).map((field) => ({ omit: [...(quirks.omit ?? []), field] })),
  ];
}

function outputLessons(text: string, body: JsonObject, overflowed: boolean): Quirks[] {
  const asked = Number(body.max_tokens ?? body.max_completion_tokens ?? body.max_output_tokens);
  const outputLimit = Number(
    /max_\w*tokens.{0,60}?(?:\[1, ?|at most |less than or equal to \W?|<= ?|: \d+ > )(\d+)/is.exec(text)?.[1],
  );
  if (outputLimit > 0 && outputLimit < asked) return [{ outputLimit }];
  const affordable = Number(/can only afford (\d+)/.exec(text)?.[1]);
  if (affordable >= LEAST_USEFUL_OUTPUT) return [{ outputRoom: affordable }];
  // Some endpoints count the output limit against the window, where no compaction could make room for it.
  const share = Math.floor(Number(windowIn(text)) / 4);
  return overflowed && share < asked ? [{ outputRoom: share }] : [];
}

/** In the order of mention, since a refusal may go on to list the fields that are allowed. */
const optionalFieldsIn = (text: string, body: JsonObject): string[] =>
  [...new Set(text.match(/\w+/g))].filter((word) => Object.hasOwn(body, word) && !REQUIRED_FIELDS.includes(word));

/** A lesson as the trace shows it. */
export const describeLesson = (lesson: Quirks): string =>
  Object.entries(lesson)
    .map(([name, value]) => (value === true ? name : `${name}: ${[value].flat().at(-1)}`))
    .join(", ");
