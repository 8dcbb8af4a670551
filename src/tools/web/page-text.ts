import { isUtf8 } from "node:buffer";
import { runInNewContext } from "node:vm";
import { legacyHookDecode } from "@exodus/bytes/encoding.js";
import sniffEncoding from "html-encoding-sniffer";
import { NodeHtmlMarkdown } from "node-html-markdown";
import { parse, serialize } from "parse5";
import { isBinary } from "../../util/binary.ts";
import { messageOf, printable } from "../../util/text.ts";
import type { Download } from "./download.ts";

const TEXT = /^(text\/|application\/(.*\+)?(json|x-ndjson|xml|javascript|yaml|x-yaml|toml|x-sh)\b)/;
const NO_CONTENT = ["script", "style", "noscript", "template", "svg", "iframe", "button"];
const NOT_UTF8 =
  "[The page is not UTF-8 throughout, and names no other charset. What could not be read shows as \ufffd.]\n";
const CONVERSION_MS = 10_000;

/** Converts an HTML page to Markdown. Other text is returned unchanged. */
export function textOf({ bytes, contentType, url }: Download): string {
  const type = contentType.trim().toLowerCase();
  const isUnnamed = type === "" || type.startsWith("application/octet-stream");
  if (isUnnamed ? isBinary(bytes) : !TEXT.test(type))
    throw new Error(`${url.href} is ${type.split(";")[0] || "binary"} (${bytes.length} bytes), not text.`);
  const isHtml = isUnnamed ? /^\s*<(!doctype )?html/i.test(bytes.toString("utf8", 0, 200)) : /^[^;]*html/.test(type);
  const label = /charset=["']?([\w-]+)/.exec(type)?.[1];
  const encoding = sniffEncoding(isHtml ? bytes : bytes.subarray(0, 3), {
    transportLayerEncodingLabel: label,
    defaultEncoding: "UTF-8",
  });
  const text = legacyHookDecode(bytes, encoding);
  const warning = encoding === "UTF-8" && !isUtf8(bytes) ? NOT_UTF8 : "";
  return warning + printable(isHtml ? toMarkdown(text, url) : text);
}

function toMarkdown(html: string, url: URL): string {
  // Normalize the HTML first, because the converter's own parser fails on omitted end tags, which HTML allows.
  const tidied = (): string => serialize(parse(html)).replace(/<!doctype[^>]*>/i, "");
  const convert = (): string =>
    NodeHtmlMarkdown.translate(tidied(), {
      ignore: NO_CONTENT,
      bulletMarker: "-",
      maxConsecutiveNewlines: 2,
      // Turn off Markdown escaping. A model does not need it, and would copy the backslashes into names such as
      // `max_size`.
      globalEscape: [/(?!)/g, ""],
      lineStartEscape: [/(?!)/g, ""],
    });
  try {
    // Convert with a timeout, because a malicious page could keep the converter busy for hours.
    return runInNewContext("convert()", { convert }, { timeout: CONVERSION_MS });
  } catch (error) {
    throw new Error(`${url.href} is too tangled to be read as text (${messageOf(error)}).`);
  }
}
