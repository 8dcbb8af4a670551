import type { Seen } from "./events/result.ts";
import type { Event } from "./events.ts";
import type { HistoryEntry } from "./history.ts";

const MAX_PARTS = 200;
/** The arguments of a call that only quote text, and write none. */
const QUOTING_ARGUMENT = /"(?:old_text|before|after|pattern)":\s*"[^"\\]*(?:\\.[^"\\]*)*"/g;

/** Tracks, from events, which version of each file the model has read. Files are keyed by real path. */
export class SeenFiles {
  /**
   * The newest version of each file. `since` is the sequence number of the oldest event that the model's knowledge of
   * it depends on.
   */
  readonly #latest = new Map<string, { seen: Seen; since: number }>();
  /**
   * For each file that a tool showed after the model's newest reply, the older version that the model knew when it
   * wrote that reply.
   */
  readonly #atReply = new Map<string, Seen | undefined>();

  /**
   * Returns the version of a file that the model knew when it wrote the current calls, before it saw any of their
   * results.
   */
  get(path: string): Seen | undefined {
    return this.#atReply.has(path) ? this.#atReply.get(path) : this.#latest.get(path)?.seen;
  }

  /** The file versions that the model knows after it has received all results. */
  all(): Seen[] {
    return [...this.#latest.values()].map(({ seen }) => seen);
  }

  apply(event: Event): void {
    if (event.type === "reply") this.#atReply.clear();
    else if (event.type === "compaction") this.#forgetBefore(event.keepFrom);
    else if (event.type === "hookResult") for (const seen of event.seen ?? []) this.#update(seen, event.seq);
    else if (event.type === "result" && event.seen) {
      const wasWritten = event.status === "ok" && event.name !== "read_file";
      if (!wasWritten) this.#show(event.seen, event.seq);
      else if (event.name === "edit_file") this.#update(event.seen, event.seq);
      else this.#latest.set(event.seen.path, { seen: event.seen, since: event.seq });
      if (wasWritten) this.#atReply.delete(event.seen.path);
      for (const seen of event.alsoSeen ?? []) {
        this.#update(seen, event.seq);
        this.#atReply.delete(seen.path);
      }
    }
  }

  /** Records a read. Line ranges that were read from the same version of a file are combined. */
  #show(seen: Seen, seq: number): void {
    const { path, stamp, parts } = seen;
    this.#atReply.set(path, this.get(path));
    const earlier = this.#latest.get(path);
    if (earlier?.seen.stamp !== stamp || !parts) this.#latest.set(path, { seen, since: seq });
    else if (earlier.seen.parts) earlier.seen = { ...seen, parts: [...earlier.seen.parts, ...parts].slice(-MAX_PARTS) };
  }

  /** Records an edit. The model knows the new version only as a diff, so it still depends on the earlier read. */
  #update(seen: Seen, seq: number): void {
    this.#latest.set(seen.path, { seen, since: this.#latest.get(seen.path)?.since ?? seq });
  }

  /**
   * Forgets files whose text was compacted away. The model must read them again, or it would rewrite them by guessing.
   */
  #forgetBefore(seq: number): void {
    for (const [path, { since }] of this.#latest) if (since < seq) this.#latest.delete(path);
  }
}

/** Whether the model had exactly this text when it wrote its newest reply, as an attachment or as the output of `cat`. */
export function wasShown(entries: HistoryEntry[], content: string): boolean {
  const replyIndex = entries.findLastIndex(({ message }) => message.role === "assistant");
  const text = content.replace(/^\ufeff/, "");
  const attached = `">\n${text}\n</attached>`;
  const printed = text.replaceAll("\r\n", "\n").trimEnd();
  return entries.slice(0, Math.max(replyIndex, 0)).some(({ message }) => {
    if (message.role === "user") return message.text.includes(attached);
    return message.role === "tool" && message.text === printed;
  });
}

/** The texts that the model had been sent before its newest reply, and those that its earlier calls wrote. */
export function listKnown(entries: HistoryEntry[]): string[] {
  const replyIndex = entries.findLastIndex(({ message }) => message.role === "assistant");
  return entries.slice(0, Math.max(replyIndex, 0)).flatMap(({ message }) => {
    if (message.role !== "assistant") return message.text;
    return message.calls.map((call) => call.arguments.replace(QUOTING_ARGUMENT, "").replace(/\\(.)/g, unescapeJson));
  });
}

const unescapeJson = (_: string, letter: string): string => ({ n: "\n", t: "\t" })[letter] ?? letter;
