import { isUtf8 } from "node:buffer";
import { readFileSync, statSync } from "node:fs";
import { resolve } from "node:path";
import type { Attachment } from "../../core/events.ts";
import { wasShown } from "../../core/seen.ts";
import type { RunningAgent } from "../../session/stages.ts";
import { tolerate, UNREACHABLE } from "../../system/errors.ts";
import { decodeText } from "../../system/files/files.ts";
import { namesIn, realPath } from "../../system/files/paths.ts";
import { stampOf } from "../../tools/text-file.ts";
import { isBinary } from "../../util/binary.ts";
import { isInside, shortPath } from "../../util/paths.ts";
import type { Mentions } from "./mentions.ts";

/** The size limit for all whole files of one message. This much costs less than an extra request to read them. */
const MAX_BYTES = 4000;
/** A message that names more files than this is probably a log or a listing, so none are attached. */
const MAX_FILES = 8;
const CHANGELOG = /^(changelog|changes|history|news)(\.(md|rst|txt))?$/i;
const CHANGELOG_LIMITS = { bytes: 2 ** 20, shownCharacters: 600 };

/** Attaches small files that a message names, if the model has not read them. */
export function attachNamedFiles(words: string[], attached: Attachment[], agent: RunningAgent): Attachment[] {
  const { workspace } = agent.checkout.settings;
  const paths = new Set(words.map((word) => resolve(workspace, word)).filter((path) => isInside(path, workspace)));
  const files = [...paths].filter((path) => tolerate(UNREACHABLE, () => statSync(path).isFile()));
  if (files.length > MAX_FILES) return [];
  const attachments: Attachment[] = [];
  let room = MAX_BYTES;
  for (const path of files) {
    const name = shortPath(path, workspace);
    // Notebooks and PDFs must be converted before the model can read them.
    if (isAttached(name, attached) || /\.(ipynb|pdf)$/i.test(path)) continue;
    const text = readIfAllowed(path, room, agent);
    if (!text || isKnown(path, text, agent)) continue;
    room -= Buffer.byteLength(text);
    attachments.push({ name, text });
  }
  return attachments;
}

/** Attaches the start of the changelog, where a new entry goes, if the message names it. */
export function attachChangelog(mentions: Mentions, attached: Attachment[], agent: RunningAgent): Attachment[] {
  const { workspace } = agent.checkout.settings;
  const candidates = mentions.asksForChangelog ? namesIn(workspace) : mentions.files;
  const name = candidates.find((each) => CHANGELOG.test(each));
  if (!name || isAttached(name, attached)) return [];
  const path = resolve(workspace, name);
  const text = readIfAllowed(path, CHANGELOG_LIMITS.bytes, agent) ?? "";
  const lines = text.slice(0, CHANGELOG_LIMITS.shownCharacters).split(/\r?\n/).slice(0, -1);
  const start = lines.join("\n");
  if (!start.trim() || isKnown(path, start, agent)) return [];
  return [{ name: `${name}:1-${lines.length}`, text: start }];
}

export const isAttached = (file: string, attached: Attachment[]): boolean =>
  attached.some(({ name }) => name.startsWith(file));

/** Reads a UTF-8 text file of at most `room` bytes, if the model could read it without approval. */
export function readIfAllowed(named: string, room: number, { mayShow }: RunningAgent): string | undefined {
  return tolerate(UNREACHABLE, () => {
    const path = realPath(named);
    const stats = statSync(path);
    if (!stats.isFile() || stats.size > room || !mayShow({ path, named })) return undefined;
    const bytes = readFileSync(path);
    return isBinary(bytes) || !isUtf8(bytes) ? undefined : decodeText(bytes);
  });
}

/** Whether the model still has `text`, which is the file or those `lines` of it, from a read or an attachment. */
export function isKnown(named: string, text: string, agent: RunningAgent, lines?: [number, number]): boolean {
  const { seen, history } = agent.conversationLog;
  const path = realPath(named);
  const read = seen.get(path);
  const covers = ([first, last]: [number, number]): boolean =>
    lines !== undefined && first <= lines[0] && last >= lines[1];
  const stamp = tolerate(UNREACHABLE, () => stampOf(statSync(path)));
  if (read && read.stamp === stamp && (read.parts?.some(covers) ?? true)) return true;
  if (!lines) return wasShown(history.entries, text);
  return history.entries.some(
    ({ message }) => message.role === "user" && message.text.includes(`${text}\n</attached>`),
  );
}
