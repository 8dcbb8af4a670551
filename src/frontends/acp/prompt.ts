import { fileURLToPath } from "node:url";
import type { ContentBlock } from "@agentclientprotocol/sdk";
import type { Attachment } from "../../core/events.ts";
import { imageTypeOf } from "../../system/files/images.ts";
import type { Phrase } from "../../util/phrase.ts";
import { texts } from "./texts.ts";

/**
 * Returns a display name for a URI. Editors put a selection's lines in the fragment, as `#L5:15`, `#L5-15` or
 * `#L5-L15`.
 */
function nameOf(uri: string): string {
  if (!uri.startsWith("file:///")) return uri;
  const [, first, last] = /#L(\d+)(?:[:-]L?(\d+))?$/.exec(uri) ?? [];
  const path = fileURLToPath(uri);
  if (!first) return path;
  return last && last !== first ? `${path}:${first}-${last}` : `${path}:${first}`;
}

/** Converts an editor's prompt to a user message. */
export function messageIn(
  blocks: ContentBlock[],
  warn: (phrase: Phrase) => void,
): { text: string; attachments: Attachment[] } {
  const attachments = blocks.flatMap((block) => {
    if (block.type === "text" || block.type === "resource_link") return [];
    const attachment = attachmentIn(block);
    if (!attachment) warn(texts.notPassed(block.type === "resource" ? nameOf(block.resource.uri) : block.type));
    return attachment ?? [];
  });
  return { text: blocks.map(textIn).join(""), attachments };
}

function textIn(block: ContentBlock): string {
  if (block.type === "text") return block.text;
  return block.type === "resource_link" ? ` ${nameOf(block.uri)} ` : "";
}

function attachmentIn(block: ContentBlock): Attachment | undefined {
  if (block.type === "image") return imageIn("image", block.data, block.mimeType);
  if (block.type !== "resource") return undefined;
  const { resource } = block;
  const name = nameOf(resource.uri);
  return "text" in resource ? { name, text: resource.text } : imageIn(name, resource.blob);
}

function imageIn(name: string, data: string, declared?: string): Attachment | undefined {
  const type = imageTypeOf(Buffer.from(data, "base64")) ?? declared;
  return type ? { name, image: `data:${type};base64,${data}` } : undefined;
}
