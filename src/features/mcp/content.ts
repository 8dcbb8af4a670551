import { isDeepStrictEqual } from "node:util";
import type { CallToolResult, ContentBlock, ReadResourceResult } from "@modelcontextprotocol/client";
import type { Outcome } from "../../core/tool.ts";
import { imageFromBase64 } from "../../system/files/images.ts";
import { isObject, tryJson } from "../../util/text.ts";

/** A server's content, converted for the model. */
export interface Content {
  text: string;
  /** The images, as `data:` URLs. */
  images: string[];
}

const MAX_IMAGES = 10;
const MIN_DUPLICATE_LENGTH = 200;

export function outcomeOf({ content = [], structuredContent, isError }: CallToolResult): Outcome {
  const { text, images } = contentOf(content);
  const data = newDataIn(structuredContent, content);
  return {
    text: [text, data].filter(Boolean).join("\n"),
    ...(images.length > 0 && { images }),
    ...(isError && { status: "failed" }),
  };
}

export const resourceContentOf = ({ contents }: ReadResourceResult): Content =>
  contentOf(contents.map((resource) => ({ type: "resource", resource })));

export function contentOf(parts: ContentBlock[]): Content {
  const images: string[] = [];
  const binary = (data: string, label: string): string => {
    const image = images.length < MAX_IMAGES ? imageFromBase64(data) : undefined;
    if (!image) return `[${label}, ${Buffer.byteLength(data, "base64")} bytes, which cannot be shown here]`;
    return `[image ${images.push(image)}: ${label}]`;
  };
  const texts = parts.map((part) => {
    if (part.type === "text") return part.text;
    if (part.type === "resource_link")
      return `[link: ${[part.name, part.uri, part.mimeType, part.description].filter(Boolean).join(" ")}]`;
    if (part.type !== "resource") return binary(part.data, part.mimeType);
    const { resource } = part;
    if ("text" in resource) return parts.length > 1 ? `[resource ${resource.uri}]\n${resource.text}` : resource.text;
    const isText = /^text\/|json|xml|yaml/.test(resource.mimeType ?? "");
    return isText ? Buffer.from(resource.blob, "base64").toString() : binary(resource.blob, resource.uri);
  });
  return { text: texts.join("\n"), images };
}

/** Returns a result's structured content unless its text already has the same data. Most servers send both. */
function newDataIn(data: unknown, parts: ContentBlock[]): string {
  if (data === undefined) return "";
  const texts = parts.flatMap((part) => (part.type === "text" ? part.text : []));
  const told = [parts, ...texts, ...texts.map(tryJson)];
  const values = isObject(data) ? Object.values(data) : [];
  const forms = values.length === 1 ? [data, values[0]] : [data];
  if (forms.some((form) => told.some((each) => isDeepStrictEqual(each, form)))) return "";
  const long = [...texts, ...parts.flatMap((part) => ("data" in part ? part.data : []))].filter(
    ({ length }) => length > MIN_DUPLICATE_LENGTH,
  );
  return JSON.stringify(data, (_, value) => (long.includes(value) ? "[as above]" : value));
}
