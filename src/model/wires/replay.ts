/**
 * Rebuilds a reply's parts in their original order. `stored` has only a placeholder of `callType` for each call,
 * because calls are sent back with normalized ids and arguments. `text` is the reply's text, if `stored` lacks it.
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
