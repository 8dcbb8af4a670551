import { fstatSync } from "node:fs";
import { decodeText } from "../../system/files/files.ts";
import { isFedByProgram } from "../../system/files/pipeline.ts";
import { PLATFORM } from "../../system/platform.ts";
import { type Phrase, UserError } from "../../util/phrase.ts";
import { texts } from "./texts.ts";

const SILENCE_TIMEOUT_MS = 3000;
const MAX_PIPED_BYTES = 4 * 2 ** 20;

/** Whether stdin is a terminal or the null device. Touching `process.stdin` would load Node's stream code first. */
const isDevice = (): boolean => (PLATFORM === "win32" ? process.stdin.isTTY : fstatSync(0).isCharacterDevice());

/**
 * Reads piped input. It gives up if nothing arrives and no program seems to be producing it. After the first data it
 * waits for the end, because piped test output can pause for long.
 */
export async function readPiped(warn: (phrase: Phrase) => void): Promise<string> {
  if (isDevice()) return "";
  const chunks: Buffer[] = [];
  let size = 0;
  let gaveUp = false;
  const timer = setTimeout(() => {
    gaveUp = size === 0 && !isFedByProgram();
    warn(gaveUp ? texts.silentPipe : texts.openPipe);
    if (gaveUp) process.stdin.destroy();
  }, SILENCE_TIMEOUT_MS);
  try {
    for await (const chunk of process.stdin) {
      chunks.push(chunk);
      size += chunk.length;
      if (size > MAX_PIPED_BYTES) throw new UserError(texts.tooMuchInput, 2);
    }
  } catch (error) {
    if (!gaveUp) throw error;
  } finally {
    clearTimeout(timer);
  }
  const text = decodeText(Buffer.concat(chunks));
  // Accept a few invalid bytes, as in a diff or a log, but reject a text that is entirely in another encoding.
  const strays = text.match(/[\ufffd\0]/g)?.length ?? 0;
  if (strays > text.length / 100) throw new UserError(texts.inputNotText, 2);
  if (strays > 0) warn(texts.strayBytes);
  return text.replace(/^\s*\n/, "").trimEnd();
}
