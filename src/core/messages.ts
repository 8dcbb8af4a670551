import { cutMiddle, estimateTokens } from "../util/text.ts";
import type { Remark } from "./events/changes.ts";
import type { Event, EventOf, UserMessage } from "./events.ts";
import type { Message } from "./model.ts";

const TOKENS_PER_MESSAGE = 12;
const TOKENS_PER_IMAGE = 1200;
const MAX_FILE_LIST_LENGTH = 4000;
const MAX_FILES_NAMED = 30;

/** Returns the message that an event adds to the model's history, if any. */
export function messageFor(event: Event): Message | undefined {
  switch (event.type) {
    case "user":
      return userMessage(event);
    case "note":
      return { role: "user", text: wrapReinsNote(event.text) };
    case "reply":
      if (event.bySkill) return undefined;
      return event.text.trim() || event.calls.length ? { ...event, role: "assistant" } : undefined;
    case "result":
      return {
        role: "tool",
        call: event.call,
        text: event.text,
        ...(event.status !== "ok" && { failed: true }),
        ...(event.images && { images: event.images }),
      };
    case "review":
      return { role: "user", text: wrapReinsNote(describeRemark(event)) };
    case "undo":
    case "redo":
      return describeUndoForModel(event);
    default:
      return undefined;
  }
}

export const wrapReinsNote = (text: string): string => `<reins>\n${text}\n</reins>`;

function describeRemark({ action, path, line, diff, comment }: Remark): string {
  if (action === "restore") return `The user has put back the change at ${path}:${line} that they had reverted.`;
  if (action === "comment") return `In their review, the user says of ${path}:${line}: ${comment}\n${diff}`.trimEnd();
  return `In their review, the user has reverted this change to ${path}. Do not make it again unasked.\n${diff}`.trimEnd();
}

/**
 * Tells the model what an undo or redo left behind. After a complete undo there is no message: the turn simply
 * disappears.
 */
function describeUndoForModel(event: EventOf<"undo" | "redo">): Message | undefined {
  const list = (paths: string[] = []): string => cutMiddle(paths.join(", "), MAX_FILE_LIST_LENGTH);
  // The files that the user chose to keep come first in `kept`.
  const chosenCount = event.type === "undo" ? (event.chosen ?? 0) : 0;
  const chosen = list(event.kept.slice(0, chosenCount));
  const files = list(event.kept.slice(chosenCount));
  const inUse = event.type === "undo" && list(event.inUse);
  const news = [
    event.type === "undo" &&
      event.restored &&
      `Only its files went back to how they were before it: ${list(event.restored)}`,
    event.type === "redo" &&
      event.restored &&
      `That turn had been undone earlier, and its changes to these files are back: ${list(event.restored)}`,
    chosen && `The user chose to keep changes to these files, so read them before relying on them: ${chosen}`,
    inUse && `These files were left alone, because a running program writes to them: ${inUse}`,
    files && `These files were not restored, so read them before relying on them: ${files}`,
    event.type === "undo" && event.uncovered && "A step of it had no snapshot, so whatever that step changed stays.",
  ].filter(Boolean);
  if (news.length === 0) return undefined;
  return { role: "user", text: wrapReinsNote(`The user ran ${event.type} on a turn. ${news.join("\n")}`) };
}

function userMessage({ text, brief, attachments = [] }: UserMessage): Message {
  const attached = attachments.map(
    ({ name, text = "" }) => `<attached name=${JSON.stringify(name)}>\n${text}\n</attached>`,
  );
  const images = attachments.flatMap(({ image }) => image ?? []);
  const parts = [...(brief ? [wrapReinsNote(brief)] : []), text, ...attached];
  return { role: "user", text: parts.join("\n\n"), ...(images.length > 0 && { images }) };
}

/** The list of changed files that is appended to a subagent's result. Empty if the subagent changed nothing. */
export function changedNote(changes: EventOf<"changes">[]): string {
  const paths = [...new Set(changes.flatMap(({ files }) => files.map(({ path }) => path)))];
  const more = paths.length > MAX_FILES_NAMED ? ", and more" : "";
  return paths.length > 0 ? `\n[It changed ${paths.slice(0, MAX_FILES_NAMED).join(", ")}${more}.]` : "";
}

export function countMessageTokens(message: Message): number {
  const base = TOKENS_PER_MESSAGE + estimateTokens(message.text);
  if (message.role !== "assistant") return base + (message.images?.length ?? 0) * TOKENS_PER_IMAGE;
  return base + estimateTokens((message.reasoning ?? "") + JSON.stringify(message.calls));
}
