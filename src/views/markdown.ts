import type { Event } from "../core/events.ts";
import { fenceFor, formatTime, joined, oneLine } from "../util/format.ts";
import type { Language } from "../util/phrase.ts";
import { type CallItem, Chat, type ChatItem, type HookItem } from "./chat.ts";
import { receiptToMarkdown } from "./receipt-markdown.ts";
import { explainEnding } from "./texts/failures.ts";
import { hooksTexts } from "./texts/hooks.ts";
import { explainRemark } from "./texts/review.ts";
import { STATUSES, traceTexts } from "./texts/trace.ts";
import { warningIn } from "./warnings.ts";

/** The conversation as a document. Undone turns are left out, as in the chat. */
export function toMarkdown(events: readonly Event[], title: string, language: Language): string {
  const blocks = Chat.of(events).items.flatMap((item) => blocksOf(item, language));
  return `${[`# ${escapeMarkdown(title)}`, ...blocks].join("\n\n")}\n`;
}

function blocksOf(item: ChatItem, language: Language): string[] {
  if (item.type === "call") return callBlocks(item, language);
  if (item.type === "review") return [`*${escapeMarkdown(explainRemark(item)[language])}*`];
  if (item.type === "receipt") return [receiptToMarkdown(item, language)];
  if (item.type === "hook") return hookBlocks(item, language);
  if (item.type === "subagent") {
    const steps = item.steps.flatMap((step) => blocksOf(step, language));
    const inner = [...steps, withClosedFence(item.result?.text ?? "")].filter(Boolean).join("\n\n");
    return [`**delegate** ${escapeMarkdown(joined([item.agent, item.task]))}`, inner.replace(/^/gm, "> ")];
  }
  if (item.type === "reply") return item.text.trim() ? [withClosedFence(item.text.trim())] : [];
  if (item.type === "user") {
    const attached = (item.attachments ?? []).map(({ name }) => `+ ${escapeMarkdown(name)}`);
    return [
      `## ${traceTexts.you[language]} · ${formatTime(item.at)}`,
      ...[item.text, attached.join("\n")].filter(Boolean).map(quoted),
    ];
  }
  const notice = item.type === "ended" ? explainEnding(item) : warningIn(item);
  return notice ? [`*${escapeMarkdown(notice[language])}*`] : [];
}

function callBlocks({ call, target, result, comment }: CallItem, language: Language): string[] {
  const outcome = result && result.status !== "ok" && STATUSES[result.status][language];
  const isCommand = call.name === "run_command";
  const heading =
    `**${escapeMarkdown(call.name)}** ${escapeMarkdown(joined([!isCommand && target, outcome, comment]))}`.trim();
  if (isCommand) return [heading, toCodeBlock(`$ ${target}\n${result?.text ?? ""}`, "console")];
  if (result?.diff) return [heading, toCodeBlock(result.diff, "diff")];
  return result?.status === "failed" ? [heading, toCodeBlock(result.text, "text")] : [heading];
}

const hookBlocks = ({ event, result }: HookItem, language: Language): string[] => [
  `**${hooksTexts.hook[language]}** ${escapeMarkdown(joined([event.on, result?.problem?.[language]]))}`,
  toCodeBlock(`$ ${event.command}\n${result?.text ?? ""}`, "console"),
];

const escapeMarkdown = (text: string): string => oneLine(text, 2000).replace(/[\\`*[\]<>]|\b_|_\b/g, "\\$&");

const quoted = (text: string): string => text.replaceAll("<", "\\<").replace(/^/gm, "> ");

export function toCodeBlock(text: string, language: string): string {
  const fence = fenceFor(text);
  return `${fence}${language}\n${text.trimEnd()}\n${fence}`;
}

/** Closes a code block that a cut-off reply left open, or the rest of the document would be shown as code. */
function withClosedFence(text: string): string {
  let open = "";
  for (const [, fence = ""] of text.matchAll(/^ {0,3}(`{3,}|~{3,})/gm)) {
    if (!open) open = fence;
    else if (fence.startsWith(open)) open = "";
  }
  return open ? `${text}\n${open}` : text;
}
