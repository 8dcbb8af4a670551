import { statSync } from "node:fs";
import type { Attachment } from "../core/events.ts";
import { shortPath } from "../core/paths.ts";
import { cutMiddle } from "../core/text.ts";
import type { Outcome, Run } from "../core/tool.ts";
import { tolerate, UNREACHABLE } from "../host/errors.ts";
import { readStrictText } from "../host/files.ts";
import { readImage } from "../host/images.ts";
import { realPath } from "../host/paths.ts";
import { resolveTyped } from "../host/platform.ts";
import { input } from "../i18n/input.ts";
import { phraseOf, UserError } from "../i18n/phrase.ts";
import { runToEnd } from "../tools/run-command.ts";
import type { Services } from "./services.ts";

const IMAGE_NAME = /\.(png|jpe?g|gif|webp|heic|avif|bmp|tiff?)$/i;
const MOST_MENTIONS = 50;
const USER_COMMAND_TIMEOUT_S = 3600;

export function attachmentsIn(text: string, services: Services): Attachment[] {
  const { settings, secrets, warn } = services;
  const { workspace } = settings;
  const mentions = [...text.matchAll(/(?<![\w.])@(?:"([^"\n]+)"|([^\s@]{1,300}(?:(?<=\/)@[^\s@]{1,300})*))/g)].slice(
    0,
    MOST_MENTIONS,
  );
  const paths = mentions.flatMap(([, quoted, bare]) => fileAtStart(quoted ?? bare ?? "", workspace) ?? []);
  if (paths.length > 0) secrets.discover();
  return [...new Set(paths)].flatMap((path) => {
    const name = shortPath(path, workspace);
    try {
      return { name, ...contentOf(path, services) };
    } catch (error) {
      warn(input.notAttached(name, phraseOf(error)));
      return [];
    }
  });
}

export async function runUserCommand(
  line: string,
  { shell, secrets, largeResults }: Services,
  run: Omit<Run, "sandboxed">,
): Promise<{ outcome: Outcome; attachment: Attachment }> {
  secrets.discover();
  const show = (tail: string): void => run.show(secrets.mask(tail));
  const outcome = await runToEnd(shell, line, USER_COMMAND_TIMEOUT_S, { signal: run.signal, show, sandboxed: false });
  secrets.discover(1);
  const text = cutMiddle(secrets.mask(outcome.text), largeResults.characters);
  return { outcome: { ...outcome, text }, attachment: { name: `$ ${line}`, text } };
}

/** Punctuation and Chinese text follow a path with no space between, so the longest start that is a file is taken. */
function fileAtStart(word: string, workspace: string): string | undefined {
  for (let end = word.length; end > 0; end--) {
    if (/^(\.?\w|[/-])/.test(word.slice(end))) continue;
    const path = resolveTyped(workspace, word.slice(0, end));
    if (tolerate([...UNREACHABLE, "ERR_INVALID_ARG_VALUE"], () => statSync(path).isFile())) return path;
  }
  return undefined;
}

function contentOf(path: string, { isPrivate, largeResults, secrets }: Services): Omit<Attachment, "name"> {
  if (isPrivate(path) || isPrivate(realPath(path))) throw new UserError(input.private);
  const image = readImage(path);
  if (image) return { image };
  if (IMAGE_NAME.test(path)) throw new UserError(input.notAnImage);
  const text = secrets.mask(readStrictText(path) ?? "");
  return { text: cutMiddle(text, largeResults.characters, " Use read_file for them.") };
}
