import { statSync } from "node:fs";
import { filetypemime } from "magic-bytes.js";
import { UserError } from "../../util/phrase.ts";
import { tolerate, UNREACHABLE } from "../errors.ts";
import { texts } from "../texts.ts";
import { readStart } from "./files.ts";

const SENDABLE = ["image/png", "image/jpeg", "image/gif", "image/webp"];
const MAX_IMAGE_BYTES = 5 * 2 ** 20;
/** How much of a file's start tells its type. */
const SIGNATURE_BYTES = 32;

/** Screenshots and downloads often have a name that does not fit their bytes, and endpoints check. */
export const imageTypeOf = (start: Uint8Array): string | undefined =>
  filetypemime(start).find((type) => SENDABLE.includes(type));

/** As a `data:` URL. Undefined if it is too large, or no image that endpoints take. */
export function imageFromBase64(data: string): string | undefined {
  const bytes = Buffer.from(data, "base64");
  const type = imageTypeOf(bytes.subarray(0, SIGNATURE_BYTES));
  return type && bytes.length <= MAX_IMAGE_BYTES ? `data:${type};base64,${bytes.toString("base64")}` : undefined;
}

/** As a `data:` URL. Undefined if it is no image that endpoints take. */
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
