/** A file, or a folder that stands for the `count` files in it. */
export interface Folded {
  path: string;
  count: number;
}

interface Group extends Folded {
  paths: string[];
}

/** Groups paths by folder to fit in `maxEntries` entries if possible, and lists as many single files as fit. */
export function foldToFolders(paths: string[], maxEntries: number): Folded[] {
  let groups = groupsBelow("", paths);
  const closed = new Set<Group>();
  for (;;) {
    // Expand the smallest folder first, because it adds the fewest entries.
    const [next] = groups.filter((group) => group.count > 1 && !closed.has(group)).sort((a, b) => a.count - b.count);
    if (!next) return groups.map(({ path, count }) => ({ path, count }));
    const inner = groupsBelow(next.path, next.paths);
    const fits = inner.length === 1 ? inner[0]?.path !== next.path : groups.length - 1 + inner.length <= maxEntries;
    if (fits) groups = groups.flatMap((group) => (group === next ? inner : group));
    else closed.add(next);
    if (groups.length > maxEntries) return groups.map(({ path, count }) => ({ path, count }));
  }
}

function groupsBelow(prefix: string, paths: string[]): Group[] {
  const groups = new Map<string, string[]>();
  for (const path of paths) {
    const name = path.slice(0, path.indexOf("/", prefix.length) + 1) || path;
    if (!groups.has(name)) groups.set(name, []);
    groups.get(name)?.push(path);
  }
  return [...groups].map(([name, inside]) => ({
    path: inside.length === 1 ? (inside[0] ?? name) : name,
    count: inside.length,
    paths: inside,
  }));
}
