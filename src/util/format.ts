import { codePointOf, replaceHidden, sliceStart } from "./text.ts";

export function formatTokens(n: number): string {
  if (n < 1000) return String(Math.round(n));
  return n < 999_500 ? `${(n / 1000).toFixed(n < 99_950 ? 1 : 0)}k` : `${(n / 1e6).toFixed(1)}M`;
}

export function formatDuration(ms: number): string {
  if (ms < 1000) return `${Math.max(0, Math.round(ms))}ms`;
  if (ms < 59_950) return `${(ms / 1000).toFixed(1)}s`;
  const seconds = Math.round(ms / 1000);
  const minutes = Math.floor(seconds / 60);
  const pad = (n: number): string => String(n).padStart(2, "0");
  return minutes < 60 ? `${minutes}m${pad(seconds % 60)}s` : `${Math.floor(minutes / 60)}h${pad(minutes % 60)}m`;
}

/** Formats a local date and time in a form that is unambiguous in every language. */
export const formatTime = (at: number): string =>
  new Date(at - new Date(at).getTimezoneOffset() * 60_000).toISOString().slice(0, 16).replace("T", " ");

/** The start of a text, on one line. It takes the same time however long the text is. */
export const oneLine = (text: string, limit = 300): string =>
  collapseSpaces(sliceStart(text, limit).toWellFormed()) + (text.length > limit ? "…" : "");

export const joined = (parts: (string | false | undefined | 0)[]): string => parts.filter(Boolean).join(" · ");

export function formatBytes(bytes: number): string {
  if (bytes < 2 ** 20) return `${Math.ceil(bytes / 2 ** 10)} KB`;
  return bytes < 2 ** 30 ? `${(bytes / 2 ** 20).toFixed(1)} MB` : `${(bytes / 2 ** 30).toFixed(1)} GB`;
}

export const showHidden = (text: string): string => replaceHidden(text, (char) => `⟨${codePointOf(char)}⟩`);

/** Joins the `shown` names, and adds how many of `total` are left out, as in "a, b +3". */
export function formatNames(shown: string[], total: number): string {
  return shown.join(", ") + (total > shown.length ? ` +${total - shown.length}` : "");
}

export const collapseSpaces = (text: string): string => text.replace(/\s+/g, " ").trim();

/** A Markdown delimiter with more backticks than any run in the text, so that the text cannot close it. */
export function fenceFor(text: string, minLength = 3): string {
  let length = minLength;
  for (const [run] of text.matchAll(/`+/g)) length = Math.max(length, run.length + 1);
  return "`".repeat(length);
}
