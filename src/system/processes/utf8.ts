const isContinuationByte = (byte = 0): boolean => (byte & 0xc0) === 0x80;

/** Removes an incomplete UTF-8 character from the end. */
export function trimPartialEnd(bytes: Buffer): Buffer {
  let start = bytes.length - 1;
  while (start > bytes.length - 4 && isContinuationByte(bytes[start])) start--;
  const length = Math.clz32(~((bytes[start] ?? 0) << 24));
  return length > 1 && length <= 4 && start + length > bytes.length ? bytes.subarray(0, start) : bytes;
}

/** Removes an incomplete UTF-8 character from the start. */
export function trimPartialStart(bytes: Buffer): Buffer {
  let start = 0;
  while (start < 3 && isContinuationByte(bytes[start])) start++;
  return bytes.subarray(start);
}
