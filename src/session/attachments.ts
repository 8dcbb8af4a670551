import { statSync } from "node:fs";
import type { Attachment } from "../core/events.ts";
import { tolerate, UNREACHABLE } from "../system/errors.ts";
import { readStrictText } from "../system/files/files.ts";
import { readImage } from "../system/files/images.ts";
import { asSaved, realPath } from "../system/files/paths.ts";
import { resolveTyped } from "../system/platform.ts";
import { isPdf, readNotebook } from "../tools/documents/documents.ts";
import { formatWithOutputs } from "../tools/documents/notebook.ts";
import { describeFolder } from "../tools/folder-shape.ts";
import { listFilesIn } from "../tools/list-files.ts";
import { findDefinitions, listDefinitions, listLineRanges } from "../tools/syntax/definitions.ts";
import { findLanguage } from "../tools/syntax/languages.ts";
import { shortPath } from "../util/paths.ts";
import { phraseOf, UserError } from "../util/phrase.ts";
import { cutMiddle } from "../util/text.ts";
import type { Checkout } from "./checkout.ts";
import { texts } from "./texts.ts";

interface Mention {
  path: string;
  isFolder: boolean;
  /** The first and last line numbers. */
  lines?: [number, number];
  /** The name of a definition in the file. */
  symbol?: string;
}

const MENTION = /(?<![\w.])@(?:("[^"\n]+"|'[^'\n]+')(\S{0,30})|([^\s@]{1,300}(?:(?<=\/)@[^\s@]{1,300})*))/g;
const RANGE = /^(?:[:：]|#L)(\d+)(?:[-–~]L?(\d+))?/;
const SYMBOL = /^#([A-Za-z_$][\w$]*(?:(?:\.|::)[A-Za-z_$][\w$]*)*)/;
const IMAGE_NAME = /\.(png|jpe?g|gif|webp|heic|avif|bmp|tiff?)$/i;
const MAX_MENTIONS = 50;
const MAX_LISTED = 200;

/** Attaches what the text's @mentions name, and warns about a mention that matches no file. */
export async function attachmentsIn(text: string, checkout: Checkout): Promise<Attachment[]> {
  const { settings } = checkout;
  const { secrets, warn } = checkout.project;
  const matches = [...text.matchAll(MENTION)];
  if (matches.length > MAX_MENTIONS) warn(texts.tooManyMentions(MAX_MENTIONS));
  const mentions = new Map<string, Mention>();
  const missed = new Set<string>();
  for (const [whole, quoted, after = "", bare = ""] of matches.slice(0, MAX_MENTIONS)) {
    const mention = mentionAtStart(
      quoted ? quoted.slice(1, -1) + ((RANGE.exec(after) ?? SYMBOL.exec(after))?.[0] ?? "") : bare,
      settings.workspace,
    );
    if (mention) mentions.set(nameOf(mention, settings.workspace), mention);
    else missed.add(whole);
  }
  if (missed.size > 0) warn(texts.notFound(secrets.mask([...missed].join(" "))));
  if (mentions.size > 0) await secrets.search();
  const attachments: Attachment[] = [];
  for (const [name, mention] of mentions) {
    try {
      attachments.push({ name, ...(await contentOf(mention, checkout)) });
    } catch (error) {
      warn(texts.notAttached(name, phraseOf(error)));
    }
  }
  return attachments;
}

function nameOf({ path, isFolder, lines, symbol }: Mention, workspace: string): string {
  const name = shortPath(path, workspace);
  if (isFolder) return `${name}/`;
  if (symbol) return `${name}#${symbol}`;
  return lines ? `${name}:${[...new Set(lines)].join("-")}` : name;
}

/**
 * Finds the path at the start of an @mention. Punctuation or Chinese text may follow a path without a space, so this
 * takes the longest prefix that exists.
 */
function mentionAtStart(word: string, workspace: string): Mention | undefined {
  for (let end = word.length; end > 0; end--) {
    const rest = word.slice(end);
    if (/^(\.?\w|[/-])/.test(rest)) continue;
    const path = asSaved(resolveTyped(workspace, word.slice(0, end)));
    const stats = tolerate([...UNREACHABLE, "ERR_INVALID_ARG_VALUE"], () => statSync(path));
    // In `@docs/不存在.md`, the user means a missing file, so the folder `docs` must not be attached.
    if (stats?.isDirectory() && !/[./]\w/.test(rest)) return { path, isFolder: true };
    if (!stats?.isFile()) continue;
    const [, first, last = first] = RANGE.exec(rest) ?? [];
    if (first) return { path, isFolder: false, lines: [Number(first), Number(last)] };
    return { path, isFolder: false, symbol: findLanguage(path) && SYMBOL.exec(rest)?.[1] };
  }
  return undefined;
}

async function contentOf(mention: Mention, checkout: Checkout): Promise<Omit<Attachment, "name">> {
  const { path, isFolder, lines, symbol } = mention;
  const { isPrivate } = checkout;
  const { largeResults, secrets } = checkout.project;
  if (isPrivate(path) || isPrivate(realPath(path))) throw new UserError(texts.private);
  if (isFolder) return { text: await listingOf(path, checkout) };
  const image = readImage(path);
  if (image) return { image };
  if (IMAGE_NAME.test(path)) throw new UserError(texts.notAnImage);
  const whole = await readAsText(path, checkout);
  const text = secrets.mask(symbol ? await extractDefinition(path, whole, symbol) : whole);
  return { text: cutMiddle(lines ? linesIn(text, lines) : text, largeResults.characters, " Use read_file for them.") };
}

async function readAsText(path: string, { settings, project }: Checkout): Promise<string> {
  const notebook = readNotebook(path);
  if (notebook) return formatWithOutputs(notebook);
  if (!isPdf(path)) return readStrictText(path) ?? "";
  const { readPdf } = await import("../tools/documents/pdf.ts");
  const room = { characters: project.largeResults.characters, tokens: Infinity };
  const file = { path, name: shortPath(path, settings.workspace) };
  return (await readPdf(file, { offset: 1, limit: Infinity }, room)).text;
}

async function extractDefinition(path: string, text: string, symbol: string): Promise<string> {
  const found = findDefinitions((await listDefinitions(path, text)) ?? [], symbol);
  if (found.length === 0) throw new UserError(texts.noSuchDefinition(symbol));
  const blocks = listLineRanges(found, text).map((range) => `[Lines ${range.join("-")}]\n${linesIn(text, range)}`);
  return blocks.join("\n");
}

function linesIn(text: string, [first, last]: [number, number]): string {
  const all = text.replace(/\n$/, "").split("\n");
  if (first < 1 || first > Math.min(last, all.length)) throw new UserError(texts.noSuchLines(all.length));
  return all.slice(first - 1, last).join("\n");
}

async function listingOf(
  folder: string,
  { settings: { workspace }, project: { processes } }: Checkout,
): Promise<string> {
  const target = shortPath(folder, workspace);
  const { files } = await listFilesIn({ workspace, processes }, target, () => true, new AbortController().signal);
  if (files.length === 0) throw new UserError(texts.emptyFolder);
  return (files.length > MAX_LISTED ? describeFolder(files, target) : files.sort()).join("\n");
}
