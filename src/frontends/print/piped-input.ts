import { fstatSync } from "node:fs";
import { decodeText } from "../../system/files/files.ts";
import { PLATFORM } from "../../system/platform.ts";
import { type Phrase, t, UserError } from "../../util/phrase.ts";

const SILENCE_TIMEOUT_MS = 3000;
const MAX_PIPED_BYTES = 4 * 2 ** 20;

const texts = {
  silentPipe: t(
    "Standard input sent nothing for 3 s, so Reins continues without it.",
    "标准输入 3 秒内没有数据，已不再等待。",
  ),
  openPipe: t("Waiting for the end of the piped input.", "正在等待管道输入结束。"),
  strayBytes: t(
    "Some bytes of the piped input are not UTF-8, so the model cannot read them. iconv converts such text.",
    "管道输入中有一些字节不是 UTF-8，模型无法读懂这部分。可用 iconv 转换编码。",
  ),
  tooMuchInput: t(
    "The piped input is over 4 MB. Save it to a file and give its path in the prompt.",
    "管道输入超过 4 MB。请保存为文件，并在提示词中给出路径。",
  ),
  inputNotText: t(
    "The piped input is not UTF-8 text. Convert it first, for example with iconv.",
    "管道输入不是 UTF-8 文本，请先转换编码（例如用 iconv）。",
  ),
};

/** A terminal, or nothing at all. Asking `process.stdin` would first load all that reading a file takes. */
const isDevice = (): boolean => (PLATFORM === "win32" ? process.stdin.isTTY : fstatSync(0).isCharacterDevice());

/** Gives up on a pipe that stays silent. Once data has come it waits for the end, because a test run has long pauses. */
export async function readPiped(warn: (phrase: Phrase) => void): Promise<string> {
  if (isDevice()) return "";
  const chunks: Buffer[] = [];
  let size = 0;
  let gaveUp = false;
  const timer = setTimeout(() => {
    gaveUp = size === 0;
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
  // A stray byte in a diff or a log is let through, but not a whole text in another encoding.
  const strays = text.match(/[\ufffd\0]/g)?.length ?? 0;
  if (strays > text.length / 100) throw new UserError(texts.inputNotText, 2);
  if (strays > 0) warn(texts.strayBytes);
  return text.replace(/^\s*\n/, "").trimEnd();
}
