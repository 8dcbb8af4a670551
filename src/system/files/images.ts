import { statSync } from "node:fs";
import { filetypemime } from "magic-bytes.js";
import { UserError } from "../../util/phrase.ts";
import { tolerate, UNREACHABLE } from "../errors.ts";
import { texts } from "../texts.ts";
import { readStart } from "./files.ts";

const SENDABLE = ["image/png", "image/jpeg", "image/gif", "image/webp"];
const MAX_IMAGE_BYTES = 5 * 2 ** 20;
/** The number of leading bytes that identify a file's type. */
const SIGNATURE_BYTES = 32;

/** Detects the type from the content. File extensions are often wrong, and endpoints reject a mismatch. */
export const imageTypeOf = (start: Uint8Array): string | undefined =>
  filetypemime(start).find((type) => SENDABLE.includes(type));

/** Returns a `data:` URL, or undefined if the image is too large or in a format that endpoints do not accept. */
export function imageFromBase64(data: string): string | undefined {
  const bytes = Buffer.from(data, "base64");
  const type = imageTypeOf(bytes.subarray(0, SIGNATURE_BYTES));
  return type && bytes.length <= MAX_IMAGE_BYTES ? `data:${type};base64,${bytes.toString("base64")}` : undefined;
}

/** Returns a `data:` URL, or undefined if the bytes are not an image in a format that endpoints accept. */
export function imageFrom(bytes: Buffer): string | undefined {
  const type = imageTypeOf(bytes.subarray(0, SIGNATURE_BYTES));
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
