import type { Failure, FailureKind } from "../core/events/reply.ts";
import { ModelError } from "../core/model.ts";
import type { EndpointError } from "./errors.ts";

/** Temporary failures, with the maximum number of retries for each. */
const RETRIES: Partial<Record<FailureKind, number>> = {
  busy: Infinity,
  server: Infinity,
  dropped: Infinity,
  network: 3,
  stalled: 2,
  empty: 2,
  badCalls: 2,
};
const MAX_WAIT_MS = 10 * 60_000;
const UNITS: [RegExp, number][] = [
  [/^(ms|milli|毫秒)/, 1],
  [/^(s|秒)/, 1000],
  [/^(m|分)/, 60_000],
  [/^(h|小时)/, 3_600_000],
  [/^(d|天)/, 86_400_000],
];
const SPAN =
  /([\d.]+) ?(milliseconds?|ms|seconds?|secs?|minutes?|mins?|hours?|hrs?|days?|[smhd]|毫秒|秒|分钟?|小时|天)(?![a-z])/g;
const SPANS = `((?:${SPAN.source}(?:,? and |,? )?)+)`;
const SPOKEN_WAIT = new RegExp(
  `(?:retrydelay\\W+|(?:try again|retry|resets?|refresh\\w*) (?:in|after) ~?|请?在? ?(?=[^a-z]{2,20}后))${SPANS}`,
);
/** Matches a quota that lasts hours or longer. It is used if the message gives no reset time. */
const LONG_ALLOWANCE =
  /usage[ _]limit|(daily|weekly|monthly|\d-hour) (\w+ )?(limit|quota)|per[ -]day|使用上限|(每日|每周|每月|今日).{0,8}(上限|限额)/i;

/**
 * Builds the error for a failure that changing the request cannot fix. It says whether to retry, and after how long.
 */
export function withRetries(failure: Failure, { details }: EndpointError, maxRetries: number): ModelError {
  const { kind, raw = "" } = failure;
  const waitMs = waitHint(raw, details.headers);
  const limited = kind === "busy" || kind === "balance";
  if (waitMs !== undefined && waitMs > MAX_WAIT_MS) {
    const lasting = { ...failure, kind: limited ? "planLimit" : kind, resetAt: Date.now() + waitMs };
    return new ModelError(lasting, { retries: 0, waitMs });
  }
  if (waitMs === undefined && (kind === "busy" || kind === "forbidden") && LONG_ALLOWANCE.test(raw))
    return new ModelError({ ...failure, kind: "planLimit" }, { retries: 0 });
  // A 402 response that gives a retry time is a rate limit, and not a lack of credit.
  const retries = details.status === 402 && waitMs !== undefined ? Infinity : (RETRIES[kind] ?? 0);
  return new ModelError(failure, { retries: Math.min(retries, maxRetries), waitMs });
}

function waitHint(body: string, headers?: Pick<Headers, "get">): number | undefined {
  const after = headers?.get("retry-after") ?? "";
  const hints = [
    Number.parseFloat(headers?.get("retry-after-ms") ?? ""),
    /^[\d.]+$/.test(after) ? Number(after) * 1000 : Date.parse(after) - Date.now(),
    waitInField(body),
    waitInWords(body.toLowerCase()),
    waitUntilDate(body),
  ];
  const hint = hints.find(Number.isFinite);
  return hint === undefined ? undefined : Math.max(0, Math.ceil(hint));
}

/**
 * Reads a field such as `resets_in_seconds` or `resets_at`. The number's size shows whether it is a duration or a
 * timestamp.
 */
function waitInField(body: string): number {
  const [, name = "", digits] = /"([\w-]*(?:reset|retry.?after)[\w-]*)": ?"?([\d.]+)"?[,}]/i.exec(body) ?? [];
  const figure = Number(digits);
  if (figure > 1e12) return figure - Date.now();
  if (figure > 1e9) return figure * 1000 - Date.now();
  return /ms$/i.test(name) ? figure : figure * 1000;
}

function waitInWords(body: string): number {
  const spoken = SPOKEN_WAIT.exec(body)?.[1];
  if (!spoken) return Number.NaN;
  let total = 0;
  for (const [, amount, unit = ""] of spoken.matchAll(SPAN))
    total += Number(amount) * (UNITS.find(([name]) => name.test(unit))?.[1] ?? 0);
  return total;
}

/**
 * Returns the wait until a reset time in the error message. A time with no time zone is ambiguous, so it is not parsed.
 * The user still sees it in the provider's message.
 */
function waitUntilDate(body: string): number {
  const date = /(?:reset|again|until|regain).{0,30}?(\d{4}-\d\d-\d\d[T ][\d:.]+ ?(?:Z|UTC|[+-]\d\d:?\d\d))/i.exec(
    body,
  )?.[1];
  return Date.parse(date ?? "") - Date.now();
}
