/** A node of a radix tree. `edge` is the text that leads to it from its parent. */
interface Node<Value> {
  edge: string;
  value?: Value;
  children?: Map<number, Node<Value>>;
}

/** How much of a text, from one position on, matches the dictionary's entries. */
export interface Lookup<Value> {
  /** Where the longest complete entry ends in the text, and that entry's value. */
  end: number;
  value?: Value;
  /** The end of the longest text that is a prefix of some entry. */
  partialEnd: number;
  /** The value of an entry that is longer than the matched prefix. */
  partialValue?: Value;
}

const FILTER_BITS = 20;
/** The base of the rolling hash. Multiplying by it moves differences into the high bits, which index the filter. */
const HASH_BASE = 0x9e3779b1;

/** Finds any of many strings in a text, in a time that does not depend on how many there are. */
export class Dictionary<Value> {
  readonly #root: Node<Value> = { edge: "" };
  /** A bit set of the hashes of the entries' first characters. It rules out nearly every position with one lookup. */
  #filter?: Uint8Array;
  /** The factor with which the first of the hashed characters counts in a hash. */
  readonly #firstWeight: number = 1;

  /** No entry may be shorter than `minLength`. A larger `minLength` makes the search faster. */
  constructor(readonly minLength: number) {
    for (let i = 0; i < minLength; i++) this.#firstWeight = Math.imul(this.#firstWeight, HASH_BASE);
  }

  get(key: string): Value | undefined {
    const { end, value } = this.lookUp(key, 0);
    return end === key.length ? value : undefined;
  }

  set(key: string, value: Value): void {
    this.#filter ??= new Uint8Array(2 ** FILTER_BITS / 8);
    const bit = this.#hashAt(key, 0) >>> (32 - FILTER_BITS);
    this.#filter[bit >>> 3] = (this.#filter[bit >>> 3] ?? 0) | (1 << (bit & 7));
    let node = this.#root;
    for (let at = 0; at < key.length; at += node.edge.length) {
      node.children ??= new Map();
      const child = node.children.get(key.charCodeAt(at)) ?? { edge: key.slice(at) };
      node.children.set(key.charCodeAt(at), child);
      splitEdge(child, countShared(child.edge, key, at));
      node = child;
    }
    node.value = value;
  }

  /** The next position at which an entry may begin, or -1. */
  findCandidate(text: string, from: number): number {
    const filter = this.#filter;
    if (!filter) return -1;
    const { minLength } = this;
    const firstWeight = this.#firstWeight;
    const last = text.length - minLength;
    let hash = this.#hashAt(text, from);
    for (let at = from; at <= last; at++) {
      const bit = hash >>> (32 - FILTER_BITS);
      if ((filter[bit >>> 3] ?? 0) & (1 << (bit & 7))) return at;
      if (at === last) break;
      // Roll the hash on: take the first character out, and the next one in.
      hash = Math.imul(hash - Math.imul(text.charCodeAt(at), firstWeight) + text.charCodeAt(at + minLength), HASH_BASE);
    }
    return -1;
  }

  lookUp(text: string, start: number): Lookup<Value> {
    const found: Lookup<Value> = { end: start, partialEnd: start };
    let node = this.#root;
    for (let child = node.children?.get(text.charCodeAt(start)); child; ) {
      node = child;
      const shared = countShared(node.edge, text, found.partialEnd);
      found.partialEnd += shared;
      if (shared < node.edge.length) return { ...found, partialValue: node.value ?? findValueBelow(node) };
      if (node.value !== undefined) {
        found.end = found.partialEnd;
        found.value = node.value;
      }
      child = node.children?.get(text.charCodeAt(found.partialEnd));
    }
    return node === this.#root ? found : { ...found, partialValue: findValueBelow(node) };
  }

  #hashAt(text: string, at: number): number {
    let hash = 0;
    for (let i = 0; i < this.minLength; i++) hash = Math.imul(hash + text.charCodeAt(at + i), HASH_BASE);
    return hash;
  }
}

function countShared(edge: string, text: string, at: number): number {
  let count = 0;
  while (count < edge.length && edge.charCodeAt(count) === text.charCodeAt(at + count)) count++;
  return count;
}

function splitEdge<Value>(node: Node<Value>, length: number): void {
  if (length === node.edge.length) return;
  const rest = { ...node, edge: node.edge.slice(length) };
  node.edge = node.edge.slice(0, length);
  node.value = undefined;
  node.children = new Map([[rest.edge.charCodeAt(0), rest]]);
}

function findValueBelow<Value>(node: Node<Value>): Value | undefined {
  const child: Node<Value> | undefined = node.children?.values().next().value;
  return child && (child.value ?? findValueBelow(child));
}
