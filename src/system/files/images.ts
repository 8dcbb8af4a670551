import { statSync } from "node:fs";
import { UserError } from "../../util/phrase.ts";
import { tolerate, UNREACHABLE } from "../errors.ts";
import { texts } from "../texts.ts";
import { readStart } from "./files.ts";

/** The formats that endpoints accept, each with the bytes that its files start with, in hexadecimal. */
const SENDABLE = [
  { type: "image/png", start: /^89504e470d0a1a0a/ },
  { type: "image/jpeg", start: /^ffd8ff/ },
  { type: "image/gif", start: /^474946383[79]61/ },
  { type: "image/webp", start: /^52494646.{8}57454250/ },
];
const MAX_IMAGE_BYTES = 5 * 2 ** 20;
/** The number of leading bytes that identify a file's type. */
const SIGNATURE_BYTES = 12;

/** Detects the type from the content. File extensions are often wrong, and endpoints reject a mismatch. */
export function imageTypeOf(bytes: Buffer): string | undefined {
  const hex = bytes.toString("hex", 0, SIGNATURE_BYTES);
  return SENDABLE.find(({ start }) => start.test(hex))?.type;
}

/** Like `imageFrom`, but also returns undefined for an image that is too large. */
export function imageFromBase64(data: string): string | undefined {
  const bytes = Buffer.from(data, "base64");
  return bytes.length <= MAX_IMAGE_BYTES ? imageFrom(bytes) : undefined;
}

/** Returns a `data:` URL, or undefined if the bytes are not an image in a format that endpoints accept. */
export function imageFrom(bytes: Buffer): string | undefined {
  const type = imageTypeOf(bytes);
  if (!type) return undefined;
  if (bytes.length > MAX_IMAGE_BYTES) throw new UserError(texts.imageTooLarge);
  return `data:${type};base64,${bytes.toString("base64")}`;
}

export const isImageFile = (path: string): boolean =>
  tolerate(
    [...UNREACHABLE, "ERR_INVALID_ARG_VALUE"],
    () => statSync(path).isFile() && imageTypeOf(readStart(path, SIGNATURE_BYTES)) !== undefined,
  ) ?? false;

export const readImage = (path: string): string | undefined =>
  isImageFile(path) ? imageFrom(readStart(path, MAX_IMAGE_BYTES + 1)) : undefined;
