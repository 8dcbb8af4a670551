/**
 * A reply's parts in the order in which they came. `stored` has only a mark of `callType` where each call stood,
 * since calls go back with tidied ids and arguments. `text` is what was said, if `stored` lacks it.
 */
export function replay<Part extends { type?: unknown }>(
  stored: Part[],
  text: Part[],
  callType: string,
  calls: Part[],
): Part[] {
  const unplaced = [...calls];
  const parts = stored.flatMap((part) => (part.type === callType ? unplaced.splice(0, 1) : [part]));
  const firstCall = parts.findIndex(({ type }) => type === callType);
  return [...parts.toSpliced(firstCall < 0 ? parts.length : firstCall, 0, ...text), ...unplaced];
}
