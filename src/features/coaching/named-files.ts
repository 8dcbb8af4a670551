import { isUtf8 } from "node:buffer";
import { readFileSync, statSync } from "node:fs";
import { resolve } from "node:path";
import type { Attachment, UserMessage } from "../../core/events.ts";
import { wasShown } from "../../core/seen.ts";
import type { RunningAgent } from "../../session/stages.ts";
import { tolerate, UNREACHABLE } from "../../system/errors.ts";
import { decodeText } from "../../system/files/files.ts";
import { realPath } from "../../system/files/paths.ts";
import { stampOf } from "../../tools/text-file.ts";
import { isBinary } from "../../util/binary.ts";
import { isInside, shortPath } from "../../util/paths.ts";

/**
 * The size limit for all files that are attached automatically to one message. This much costs less than an extra
 * request to read them.
 */
const MAX_BYTES = 4000;
/** A message that names more files than this is probably a log or a listing, so none are attached. */
const MAX_NAMES = 8;
const MAX_SEARCHED_LENGTH = 2000;
/**
 * Patterns for file names. Chinese text can touch a name without a space, so names are matched both with and without
 * non-ASCII letters.
 */
const WORDS = [/(?<![@\w./-])[\w./-]*\w/g, /(?<![@\p{L}\d_./-])[\p{L}\d_./-]*[\p{L}\d]/gu];
const LOOKS_LIKE_FILE = /[./]\w|^[A-Z]\w+file$/;
const FORBIDS_READING =
  /\b(?:do not|don['’]t|never|without|avoid)\b[^.\n]{0,30}\b(?:read|open|look|send|shar|access|view)|(?:不要|不许|不准|不用|禁止|别|勿).{0,12}(?:读|看|打开|发送|访问)/i;

/**
 * Attaches small files that a message names without `@`, if the model has not read them and could do so without
 * approval.
 */
export async function attachNamedFiles(
  typed: string,
  message: UserMessage,
  agent: RunningAgent,
): Promise<Attachment[]> {
  const { checkout, project, models } = agent;
  if (typed.length > MAX_SEARCHED_LENGTH || FORBIDS_READING.test(typed) || models().main.endpoint.chatOnly) return [];
  const { workspace } = checkout.settings;
  const words = WORDS.flatMap((pattern) => typed.match(pattern) ?? []).filter((word) => LOOKS_LIKE_FILE.test(word));
  const paths = new Set(words.map((word) => resolve(workspace, word)).filter((path) => isInside(path, workspace)));
  const files = [...paths].filter((path) => tolerate(UNREACHABLE, () => statSync(path).isFile()));
  if (files.length > MAX_NAMES) return [];
  const attachments: Attachment[] = [];
  let room = MAX_BYTES;
  for (const path of files) {
    const name = shortPath(path, workspace);
    if (message.attachments?.some((each) => each.name.startsWith(name))) continue;
    const text = tolerate(UNREACHABLE, () => readIfWanted(path, room, agent));
    if (!text) continue;
    room -= Buffer.byteLength(text);
    attachments.push({ name, text });
  }
  // Finish the search for secrets first, so that the attachments are masked when the message is logged.
  if (attachments.length > 0) await project.secrets.search();
  return attachments;
}

function readIfWanted(named: string, room: number, { conversationLog, mayShow }: RunningAgent): string | undefined {
  const path = realPath(named);
  const stats = statSync(path);
  // Skip large files, and also notebooks and PDFs, which must be converted before the model can read them.
  if (stats.size > room || /\.(ipynb|pdf)$/i.test(path) || !mayShow({ path, named })) return undefined;
  const seen = conversationLog.seen.get(path);
  if (seen?.stamp === stampOf(stats) && !seen.parts) return undefined;
  const bytes = readFileSync(path);
  if (isBinary(bytes) || !isUtf8(bytes)) return undefined;
  const text = decodeText(bytes);
  return wasShown(conversationLog.history.entries, text) ? undefined : text;
}
