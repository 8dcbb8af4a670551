import { isUtf8 } from "node:buffer";

/** Like git, treats content with a NUL byte as binary. */
export const isBinary = (bytes: Uint8Array): boolean => bytes.includes(0);

/** Returns undefined unless the bytes are UTF-8 text. */
export function decodeIfText(bytes: Buffer | undefined): string | undefined {
  if (!bytes || !isUtf8(bytes) || isBinary(bytes)) return undefined;
  return bytes.toString();
}
