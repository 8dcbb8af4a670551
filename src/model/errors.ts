import type { Failure, FailureKind } from "../core/events/reply.ts";
import { collapseSpaces } from "../util/format.ts";
import { clip, isObject, tryJson } from "../util/text.ts";

/** An error response from the endpoint, or a failure to get any response. */
export class EndpointError extends Error {
  constructor(
    readonly body: string,
    readonly details: { status?: number; headers?: Pick<Headers, "get">; kind?: FailureKind } = {},
  ) {
    super(body);
  }
}

/**
 * Maps an error to its kind. The first matching row is used. The body is checked before the status, because gateways
 * choose status codes inconsistently.
 */
const KINDS: [FailureKind, RegExp | ((status: number) => boolean)][] = [
  ["overflow", /Request too large.*Limit \d/is],
  ["balance", /PerDay|limit: 0\b/],
  ["busy", /#token-limit|retryDelay|retry in \d|负载已饱和/],
  [
    "balance",
    /insufficient[_ ](user_)?(quota|balance|credits?)|exceeded[_ ](your )?current[_ ]quota|Arrearage|good standing|billing[ -]cycle|credit balance|can only afford|额度不足|余额不足|欠费|"code": ?"?(1113|130[89]|1310)\b/i,
  ],
  ["busy", /rate[ _-]?limit|too many requests|tokens per min|throttl|overloaded|"code": ?"?130[25]\b/i],
  [
    "overflow",
    /context[_ ]?(length|window|size|limit)|ContextWindowExceeded|maximum (model|prompt|input) length|Range of input length|prompt (is )?too long|Prompt (超长|exceeds max)|exceeded model token limit|message size \d+ exceeds|input token count|reduce the length of the messages|request_too_large|"code": ?"?1261\b/i,
  ],
  [
    "moderation",
    /bio_policy|DataInspectionFailed|inappropriate content|content[_ ](filter|policy|management)|moderation|flagged|敏感|"code": ?"?1301\b/i,
  ],
  [
    "noTools",
    /(not|n't) support (tools|tool[ _](use|call)|function[ _]call)|support tool use|(tools|tool[ _](use|call\w*)|function[ _]call\w*)\W{0,3} (is|are) not (supported|enabled)|requires --(jinja|enable-auto-tool-choice)|不支持.{0,6}(工具|函数调用|function.?call|tools)/i,
  ],
  ["badCalls", /tool_use_failed|error parsing tool call|MALFORMED_FUNCTION_CALL|Failed to parse input at pos/i],
  [
    "model",
    /model_not_found|DeploymentNotFound|无可用渠道|no available channel|No endpoints found|模型不存在|(unknown|invalid|no such|not a valid) model|model\b[^.]{0,80}(\.\S+)?[^.]{0,20}(does not exist|not (exist|found))/i,
  ],
  ["key", /invalid[_ ]api[_ -]?key|incorrect api key|API key not valid|无效的令牌/i],
  ["path", /Unexpected endpoint|Invalid URL/i],
  ["forbidden", /data_residency_mismatch/],
  ["key", (status) => status === 401],
  ["balance", (status) => status === 402],
  ["proxy", (status) => status === 407],
  ["forbidden", (status) => status === 403],
  ["path", (status) => status === 404 || status === 405 || (status >= 300 && status < 400)],
  ["overflow", (status) => status === 413],
  ["busy", (status) => status === 429 || status === 529],
  // A gateway may wrap the upstream's 400 in a 5xx. Retrying will not help.
  ["refused", /invalid_request_error|BadRequest|(status|code)\W{1,6}(400|422)\b|Failed to parse tool call arguments/i],
  // Retrying does not help with these Responses API codes. They arrive in a stream that began with status 200.
  ["refused", /"code": ?"(invalid_prompt|(\w+_)?image(_\w+)?)"/],
  // If the model's chat template rejects the messages, retrying will not help either.
  [
    "refused",
    /jinja|raise_exception|template ?(error|exception)|chat[ _]template|^template: |"template: |roles must alternate/i,
  ],
  ["server", (status) => status >= 500 || status === 408 || status === 409 || status === 200],
];

const WINDOW_SIZES = [
  /maximum (?:context|model|prompt|input) length (?:[a-z ]{0,30} )?(?:is|of) (\d+)/i,
  /n_ctx\W+(\d+)/,
  /(\d+) maximum/i,
  /context limit: .{1,30} > (\d+)/i,
  /input length should be \[1, ?(\d+)\]/i,
  /(?:token limit:?|exceeds limit|\bLimit) (\d+)/,
  /(?:tokens allowed|context size|context length) (?:of (?:only )?|\()(\d+)/i,
];

/** Decides which kind of failure an endpoint's error is. `model` is the requested model. */
export function classify({ body, details }: EndpointError, model = ""): Failure {
  const json = tryJson(body);
  const text = json === undefined ? textOfPage(body) : JSON.stringify(json, withoutNoise);
  const status = details.status === 200 ? (statusIn(json) ?? 200) : details.status;
  const location = details.headers?.get("location");
  const message = location ? `→ ${location}` : (wordsIn(json) ?? text);
  const row = KINDS.find(([, test]) => (test instanceof RegExp ? test.test(text) : test(status ?? 0)));
  let kind = details.kind ?? row?.[0] ?? "refused";
  if (kind === "path" && status === 404 && namesModel(message, model)) kind = "model";
  if (asksForLogin(details)) kind = "proxy";
  return { kind, message: clip(collapseSpaces(message), 600), status, raw: clip(text, 8000) };
}

/**
 * Removes the `input` that validators quote back, so that words from the conversation are not mistaken for the
 * server's. Serializing the JSON again also decodes escapes that would hide Chinese messages.
 */
const withoutNoise = (name: string, value: unknown): unknown =>
  name === "input" || (name && value === null) ? undefined : value;

/** Reduces an HTML error page to its title, because the rest of the page says nothing about this request. */
const textOfPage = (body: string): string =>
  /^\s*</.test(body) ? (/<title>([^<]*)/i.exec(body)?.[1] ?? body.slice(0, 8000).replace(/<[^>]*>/g, " ")) : body;

/** A 404 can mean a wrong path or an unknown model. The error message tells which. */
function namesModel(words: string, model: string): boolean {
  const prose = words.replace(/(https?:\/)?(?<!\w)\/[\w./:-]+/g, "");
  return /\bmodel\b|模型/i.test(prose) || (model.length > 3 && prose.includes(model));
}

/** Whether a proxy in front of the endpoint asks for its own login, which the API key cannot satisfy. */
const asksForLogin = ({ status, headers }: EndpointError["details"]): boolean =>
  Boolean(headers?.get("proxy-authenticate")) ||
  (status === 401 && /^(Basic|Digest|Negotiate|NTLM)\b/i.test(headers?.get("www-authenticate") ?? ""));

const SIZE_WORDS = /token|seq|context|prompt|input|length|上下文|长度|输入/i;
const EXCESS_WORDS =
  /exceed|too (long|large|big|many)|(less|more|longer|larger|greater) than|limit|maximum|at most|<=|overflow|最大|最多|超|过长|太长/i;
/** No context window has fewer tokens than this. */
export const MIN_WINDOW = 1000;

/**
 * Guesses whether an unrecognized refusal means that a request of `sent` tokens was too long. The message must mention
 * exceeding a size, and any numbers in it must be close to `sent`. Returns the context window that this suggests.
 */
export function suspectedWindow({ kind, message }: Failure, sent: number): number | undefined {
  const aboutSize = SIZE_WORDS.test(message) && EXCESS_WORDS.test(message);
  if ((kind !== "refused" && kind !== "server") || !aboutSize || sent < MIN_WINDOW) return undefined;
  const figures = (withoutSeparators(message).match(/(?<![\w.[])\d{2,}(?![\w\]])/g) ?? []).map(Number);
  const near = figures.filter((figure) => figure >= Math.max(MIN_WINDOW, sent / 4) && figure <= sent * 4);
  if (near.length > 0) return Math.min(...near);
  const namesOtherLimit = figures.some((figure) => figure < 400 || figure >= 600);
  return namesOtherLimit || sent < 3 * MIN_WINDOW ? undefined : sent;
}

const withoutSeparators = (text: string): string => text.replace(/(\d),(?=\d{3})/g, "$1");

export function parseContextWindow(text: string): number | undefined {
  const plain = withoutSeparators(text);
  return WINDOW_SIZES.map((pattern) => Number(pattern.exec(plain)?.[1])).find((size) => size >= MIN_WINDOW);
}

function statusIn(json: unknown): number | undefined {
  if (!isObject(json)) return undefined;
  const code = Number(json.code ?? json.status);
  return code >= 400 && code < 600 ? code : statusIn(json.error);
}

/** Finds the innermost error message, however the provider has wrapped it. */
function wordsIn(json: unknown): string | undefined {
  if (typeof json === "string") return json ? (wordsIn(/^[{[]/.test(json) && tryJson(json)) ?? json) : undefined;
  if (Array.isArray(json)) return wordsIn(json[0]);
  if (!isObject(json)) return undefined;
  const places = [
    isObject(json.metadata) && json.metadata.raw,
    json.error,
    json.message,
    json.detail,
    json.msg,
    json.base_resp,
    json.status_msg,
  ];
  return places.map(wordsIn).find(Boolean);
}
