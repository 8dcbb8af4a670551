import { codePointOf, replaceHidden, sliceStart } from "./text.ts";

export function formatTokens(n: number): string {
  if (n < 1000) return String(Math.round(n));
  return n < 999_500 ? `${(n / 1000).toFixed(n < 99_950 ? 1 : 0)}k` : `${(n / 1e6).toFixed(1)}M`;
}

export function formatDuration(ms: number): string {
  if (ms < 1000) return `${Math.max(0, Math.round(ms))}ms`;
  if (ms < 59_950) return `${(ms / 1000).toFixed(1)}s`;
  const seconds = Math.round(ms / 1000);
  const [large, small, units] =
    seconds < 3600 ? [seconds / 60, seconds % 60, "ms"] : [seconds / 3600, (seconds / 60) % 60, "hm"];
  return `${Math.floor(large)}${units[0]}${String(Math.floor(small)).padStart(2, "0")}${units[1]}`;
}

/** Formats a local date and time in a form that is unambiguous in every language. */
export const formatTime = (at: number): string =>
  new Date(at - new Date(at).getTimezoneOffset() * 60_000).toISOString().slice(0, 16).replace("T", " ");

/** The start of a text, on one line. It takes the same time however long the text is. */
export const oneLine = (text: string, limit = 300): string =>
  sliceStart(text, limit).toWellFormed().replace(/\s+/g, " ").trim() + (text.length > limit ? "…" : "");

export const joined = (parts: (string | false | undefined | 0)[]): string => parts.filter(Boolean).join(" · ");

export function formatBytes(bytes: number): string {
  if (bytes < 2 ** 20) return `${Math.ceil(bytes / 2 ** 10)} KB`;
  return bytes < 2 ** 30 ? `${(bytes / 2 ** 20).toFixed(1)} MB` : `${(bytes / 2 ** 30).toFixed(1)} GB`;
}

export const showHidden = (text: string): string => replaceHidden(text, (char) => `⟨${codePointOf(char)}⟩`);
