import { isUtf8 } from "node:buffer";
import { trimPartialEnd } from "../system/processes/utf8.ts";
import { isBinary } from "../util/binary.ts";
import { messageOf } from "../util/text.ts";

/**
 * A strict codec: invalid data is an error in both directions, and never becomes U+FFFD. A byte order mark stays in the
 * text.
 */
export interface Codec {
  /** Returns a function that decodes one chunk after another. Call it with no chunk at the end. */
  decoder(): (chunk?: Buffer) => string;
  encode(text: string): Buffer;
}

export class NotUtf8 extends Error {}

export const isUtf8Name = (encoding = ""): boolean => /^(utf[-_]?8([-_]?sig|[-_]?bom)?)?$/i.test(encoding.trim());

/** Chooses the codec for a file. `start` holds the file's first bytes. */
export async function codecFor(start: Buffer, name: string, encoding?: string): Promise<Codec> {
  const mark = { fffe: "utf-16le", feff: "utf-16be" }[start.toString("hex", 0, 2)];
  const label = encoding?.trim().toLowerCase() || "utf-8";
  // The file's byte order mark takes priority over the byte order in the call.
  if (/^utf[-_]?16/.test(label)) return otherCodec(mark ?? (label.endsWith("be") ? "utf-16be" : "utf-16le"), name);
  if (!isUtf8Name(label)) return otherCodec(label, name);
  if (mark) throw new Error(`${name} is UTF-16, not UTF-8. Call again with encoding "${mark}".`);
  if (isBinary(start.subarray(0, 8000))) {
    throw new Error(
      `${name} is a binary file, so it has no text to show or edit. If it is UTF-16 text, call again with encoding "utf-16le".`,
    );
  }
  return {
    decoder() {
      // Buffer incomplete characters here, because Node's streaming TextDecoder uses several times the text's size in
      // memory.
      let held: Buffer = Buffer.alloc(0);
      return (chunk) => {
        const bytes = held.length > 0 || !chunk ? Buffer.concat([held, chunk ?? Buffer.alloc(0)]) : chunk;
        const whole = chunk ? trimPartialEnd(bytes) : bytes;
        held = Buffer.from(bytes.subarray(whole.length));
        if (isUtf8(whole)) return whole.toString();
        throw new NotUtf8(
          `${name} is not valid UTF-8. Call again with its encoding, such as "gbk", "big5", "shift_jis" or "latin1".`,
        );
      };
    },
    encode(text) {
      if (!text.isWellFormed())
        throw new Error("the text holds half of a surrogate pair, which UTF-8 cannot store. Send the whole character.");
      return Buffer.from(text);
    },
  };
}

async function otherCodec(encoding: string, name: string): Promise<Codec> {
  const { default: iconv } = await import("iconv-lite");
  try {
    iconv.getCodec(encoding);
  } catch (error) {
    throw new Error(`${messageOf(error)}. Use a name such as "gbk", "utf-16le" or "latin1".`);
  }
  const fits = (text: string): boolean =>
    text.isWellFormed() && iconv.decode(iconv.encode(text, encoding), encoding, { stripBOM: false }) === text;
  return {
    decoder() {
      const decoder = iconv.getDecoder(encoding, { stripBOM: false });
      return (chunk) => {
        const text = chunk ? decoder.write(chunk) : (decoder.end() ?? "");
        if (text.includes("\ufffd")) throw new Error(`${name} is not valid ${encoding}. Try another encoding.`);
        return text;
      };
    },
    encode(text) {
      if (fits(text)) return iconv.encode(text, encoding);
      const misfit = [...new Set(text)].find((character) => !fits(character));
      throw new Error(
        `${encoding} has no character "${misfit}", so nothing was changed. Use another character or an escape.`,
      );
    },
  };
}
