import { filetypemime } from "magic-bytes.js";

const SENDABLE = ["image/png", "image/jpeg", "image/gif", "image/webp"];

/** How much of a file's start tells its type. */
export const SIGNATURE_BYTES = 32;

/** Screenshots and downloads often have a name that does not fit their bytes, and endpoints check. */
export const imageTypeOf = (start: Uint8Array): string | undefined =>
  filetypemime(start).find((type) => SENDABLE.includes(type));
