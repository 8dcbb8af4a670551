import { type Change, holdsData, kindOf, type State } from "./change.ts";

/** The combined effect of some changes on one file, or on a renamed folder, whose paths end in a slash. */
export interface NetPath {
  /** The path before all the changes. Absent for a new file. */
  old?: string;
  /** The path after all the changes. Absent for a removed file. */
  now?: string;
  /** False if the two paths are the same, or differ only because a folder above was renamed. */
  isRenamed?: boolean;
  /** Every path under which the changes name it. */
  names: string[];
}

/** A file or folder, which keeps its identity when it is renamed. The states are absent until a change shows them. */
interface Item {
  origin: string;
  before?: State;
  after?: State;
  /** The state that a rename recorded. */
  moved?: State;
  names: string[];
  children: Map<string, Item>;
}

interface PlacedFile {
  item: Item;
  path: string;
  /** The path, before the changes, of the file whose place this one has. */
  place?: string;
}

const createItem = (origin: string): Item => ({ origin, names: [], children: new Map() });
const join = (folder: string, name: string): string => (folder ? `${folder}/${name}` : name);
/** An item that no change names is a folder on the way to one. */
const stateBefore = ({ before, moved }: Item): State => before ?? moved ?? "folder";
const stateAfter = ({ after, moved }: Item): State => after ?? moved ?? "folder";
const staysFolder = (item: Item): boolean =>
  [stateBefore(item), stateAfter(item)].every((state) => kindOf(state) === "folder");

/**
 * Combines changes into their net effect, without reading the disk. A name that exists only between two changes is
 * left out, and so is a file that ends as it began.
 */
export function listNetPaths(changes: Change[]): NetPath[] {
  const { root, items } = replay(changes);
  const { files, folders } = locate(root, new Set(items.filter(staysFolder).map(({ origin }) => origin)));
  const oldFiles = new Map(items.filter((item) => holdsData(stateBefore(item))).map((item) => [item.origin, item]));
  const net = folders;
  const arrived: PlacedFile[] = [];
  for (const file of files) {
    const { item, path, place = "" } = file;
    const old = oldFiles.get(place);
    oldFiles.delete(place);
    if (!old) arrived.push(file);
    else if (stateBefore(old) !== stateAfter(item))
      net.push({ old: place, now: path, names: [...old.names, ...item.names] });
  }
  for (const { item, path } of arrived) {
    const isRenamed = oldFiles.get(item.origin) === item && oldFiles.delete(item.origin);
    net.push({ old: isRenamed ? item.origin : undefined, now: path, isRenamed, names: item.names });
  }
  return [...net, ...[...oldFiles].map(([old, { names }]) => ({ old, names }))];
}

/** Returns the final tree, and all items, including those that a rename replaced. */
function replay(changes: Change[]): { root: Item; items: Item[] } {
  const root = createItem("");
  const items: Item[] = [];
  const findItem = (path: string): { item: Item; replaceWith(other: Item): void } => {
    const names = path.split("/");
    let parent = root;
    let item = root;
    for (const name of names) {
      parent = item;
      item = parent.children.get(name) ?? createItem(join(parent.origin, name));
      if (!parent.children.has(name)) items.push(item);
      parent.children.set(name, item);
    }
    return { item, replaceWith: (other) => void parent.children.set(names.at(-1) ?? "", other) };
  };
  for (const { path, from, before, after } of changes) {
    const { item, replaceWith } = findItem(from ?? path);
    item.names.push(path);
    if (from === undefined) {
      item.before ??= before;
      item.after = after;
      continue;
    }
    item.moved ??= after;
    replaceWith({ ...createItem(item.origin), before: "", after: "" });
    const destination = findItem(path);
    destination.item.before ??= "";
    destination.replaceWith(item);
  }
  return { root, items };
}

/** Lists the files of the final tree, and the renamed folders. `surviving` has the origins of the folders that remain. */
function locate(root: Item, surviving: Set<string>): { files: PlacedFile[]; folders: NetPath[] } {
  const files: PlacedFile[] = [];
  const folders: NetPath[] = [];
  const visit = (item: Item, path: string, place?: string): void => {
    if (holdsData(stateAfter(item))) files.push({ item, path, place });
    let inside = place;
    if (staysFolder(item) && item.moved) {
      inside = item.origin;
      if (inside !== place) folders.push({ old: `${inside}/`, now: `${path}/`, isRenamed: true, names: item.names });
    } else if (!staysFolder(item) && surviving.has(place ?? "")) {
      // The folder that was here has taken its files to another path.
      inside = undefined;
    }
    for (const [name, child] of item.children)
      visit(child, join(path, name), inside === undefined ? undefined : join(inside, name));
  };
  visit(root, "", "");
  return { files, folders };
}
