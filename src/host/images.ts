import { readFileSync, statSync } from "node:fs";
import { filetypemime } from "magic-bytes.js";
import { input } from "../i18n/input.ts";
import { UserError } from "../i18n/phrase.ts";
import { readStart } from "./files.ts";

const SENDABLE = ["image/png", "image/jpeg", "image/gif", "image/webp"];
const LARGEST_IMAGE_BYTES = 5 * 2 ** 20;
/** How much of a file's start tells its type. */
const SIGNATURE_BYTES = 32;

/** Screenshots and downloads often have a name that does not fit their bytes, and endpoints check. */
export const imageTypeOf = (start: Uint8Array): string | undefined =>
  filetypemime(start).find((type) => SENDABLE.includes(type));

/** As a `data:` URL. Undefined if it is no image that endpoints take. */
export function readImage(path: string): string | undefined {
  const type = imageTypeOf(readStart(path, SIGNATURE_BYTES));
  if (!type) return undefined;
  if (statSync(path).size > LARGEST_IMAGE_BYTES) throw new UserError(input.imageTooLarge);
  return `data:${type};base64,${readFileSync(path, "base64")}`;
}
