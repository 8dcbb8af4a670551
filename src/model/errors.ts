import type { Failure, FailureKind } from "../core/events.ts";
import { clip, isObject, tryJson } from "../core/text.ts";

/** An answer that is not a reply, or the lack of any answer. */
export class EndpointError extends Error {
  constructor(
    readonly body: string,
    readonly details: { status?: number; headers?: Pick<Headers, "get">; kind?: FailureKind } = {},
  ) {
    super(body);
  }
}

/** The first row that fits decides. Bodies come before statuses, which gateways choose freely. */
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
    /context[_ ]?(length|window|size)|ContextWindowExceeded|maximum model length|Range of input length|prompt (is )?too long|Prompt (超长|exceeds max)|exceeded model token limit|message size \d+ exceeds|input token count|reduce the length of the messages|request_too_large|"code": ?"?1261\b/i,
  ],
  [
    "moderation",
    /DataInspectionFailed|inappropriate content|content[_ ](filter|policy|management)|moderation|flagged|敏感|"code": ?"?1301\b/i,
  ],
  [
    "model",
    /model_not_found|DeploymentNotFound|无可用渠道|no available channel|No endpoints found|模型不存在|(unknown|invalid|no such|not a valid) model|model\b[^.]{0,80}(\.\S+)?[^.]{0,20}(does not exist|not (exist|found))/i,
  ],
  ["key", /invalid[_ ]api[_ -]?key|incorrect api key|API key not valid|无效的令牌/i],
  ["path", /Unexpected endpoint|Invalid URL/i],
  ["key", (status) => status === 401],
  ["balance", (status) => status === 402],
  ["network", (status) => status === 407],
  ["forbidden", (status) => status === 403],
  ["path", (status) => status === 404 || status === 405 || (status >= 300 && status < 400)],
  ["overflow", (status) => status === 413],
  ["busy", (status) => status === 429 || status === 529],
  // A gateway's 5xx around the upstream's 400 will not pass with time.
  ["refused", /invalid_request_error|BadRequest|(status|code)\W{1,6}(400|422)\b|Failed to parse tool call arguments/i],
  ["server", (status) => status >= 500 || status === 408 || status === 409 || status === 200],
];

const WINDOW_SIZES = [
  /maximum (?:context|model) length (?:is|of) (\d+)/i,
  /n_ctx\W+(\d+)/,
  /(\d+) maximum/i,
  /input length should be \[1, ?(\d+)\]/i,
  /(?:token limit:?|exceeds limit|\bLimit) (\d+)/,
  /(?:tokens allowed|context size|context length) (?:of (?:only )?|\()(\d+)/i,
];

/** Failures that may pass, with the most retries that each is worth. */
const RETRIES: Partial<Record<FailureKind, number>> = {
  busy: Infinity,
  server: Infinity,
  dropped: Infinity,
  network: 3,
  stalled: 2,
  empty: 2,
};
const LONGEST_WAIT_MS = 10 * 60_000;
const UNIT_MS: Record<string, number> = { ms: 1, s: 1000, m: 60_000, h: 3_600_000 };

export function classify({ body, details }: EndpointError): Failure {
  const json = tryJson(body);
  const text = json === undefined ? textOfPage(body) : JSON.stringify(json, withoutNoise);
  const status = details.status === 200 ? (statusIn(json) ?? 200) : details.status;
  const row = KINDS.find(([, test]) => (test instanceof RegExp ? test.test(text) : test(status ?? 0)));
  const kind = details.kind ?? row?.[0] ?? "refused";
  const location = details.headers?.get("location");
  const message = location ? `→ ${location}` : (wordsIn(json) ?? text);
  return { kind, message: clip(message.replace(/\s+/g, " ").trim(), 600), status, raw: clip(text, 8000) };
}

/**
 * Validators quote the refused `input`, and the conversation's words must not pass for the server's.
 * Writing the JSON anew also undoes the escapes that would hide Chinese wording.
 */
const withoutNoise = (name: string, value: unknown): unknown =>
  name === "input" || (name && value === null) ? undefined : value;

/** Only the title of a web page says anything about this request. */
const textOfPage = (body: string): string =>
  /^\s*</.test(body) ? (/<title>([^<]*)/i.exec(body)?.[1] ?? body.slice(0, 8000).replace(/<[^>]*>/g, " ")) : body;

export function patienceFor(
  { kind, raw = "" }: Failure,
  { details }: EndpointError,
  maxRetries: number,
): { retries: number; waitMs?: number } {
  const waitMs = waitHint(raw, details.headers);
  // A 402 that says when to come back is a throttle.
  const retries = details.status === 402 && waitMs !== undefined ? Infinity : (RETRIES[kind] ?? 0);
  return { retries: (waitMs ?? 0) > LONGEST_WAIT_MS ? 0 : Math.min(retries, maxRetries), waitMs };
}

export function windowIn(text: string): number | undefined {
  const plain = text.replace(/(\d),(?=\d{3})/g, "$1");
  return WINDOW_SIZES.map((pattern) => Number(pattern.exec(plain)?.[1])).find((size) => size >= 1000);
}

function waitHint(body: string, headers?: Pick<Headers, "get">): number | undefined {
  const after = headers?.get("retry-after") ?? "";
  const spoken = /(?:retryDelay\W+|(?:try again|retry) (?:in|after) )((?:[\d.]+ ?(?:ms|[hms]))+)/i.exec(
    body.replaceAll("millis", "ms"),
  )?.[1];
  const parts = [...(spoken ?? "").toLowerCase().matchAll(/([\d.]+) ?(ms|[hms])/g)];
  const hints = [
    Number.parseFloat(headers?.get("retry-after-ms") ?? ""),
    /^[\d.]+$/.test(after) ? Number(after) * 1000 : Date.parse(after) - Date.now(),
    spoken ? parts.reduce((sum, [, amount, unit = ""]) => sum + Number(amount) * (UNIT_MS[unit] ?? 0), 0) : Number.NaN,
  ];
  const hint = hints.find(Number.isFinite);
  return hint === undefined ? undefined : Math.max(0, Math.ceil(hint));
}

function statusIn(json: unknown): number | undefined {
  if (!isObject(json)) return undefined;
  const code = Number(json.code ?? json.status);
  return code >= 400 && code < 600 ? code : statusIn(json.error);
}

/** The innermost message, whichever envelope it is in. */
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
