const continues = (byte = 0): boolean => (byte & 0xc0) === 0x80;

/** Without the first bytes of a character whose last ones lie beyond a cut. */
export function trimPartialEnd(bytes: Buffer): Buffer {
  let start = bytes.length - 1;
  while (start > bytes.length - 4 && continues(bytes[start])) start--;
  const length = Math.clz32(~((bytes[start] ?? 0) << 24));
  return length > 1 && length <= 4 && start + length > bytes.length ? bytes.subarray(0, start) : bytes;
}

/** Without the last bytes of a character that began before a cut. */
export function trimPartialStart(bytes: Buffer): Buffer {
  let start = 0;
  while (start < 3 && continues(bytes[start])) start++;
  return bytes.subarray(start);
}
