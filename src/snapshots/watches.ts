import { tickOf } from "./entry.ts";
import type { Earlier } from "./node.ts";

/** Collects what changes while one command runs. */
export interface Watch {
  /** Each changed path, with its state when the watch started. */
  changed: Map<string, Earlier>;
  startedAt: number;
  endedAt?: number;
}

/** Decides which commands a change belongs to. */
export class Watches {
  readonly running = new Set<Watch>();
  /**
   * The ended commands whose last scan relied on events, oldest first. They may have written a file without causing an
   * event, which only a scan of all folders can rule out.
   */
  readonly unverified = new Set<Watch>();

  /** `silentAt` is the file's ctime if the change caused no event. Such a change may be older than the last scan. */
  add(path: string, earlier: Earlier, silentAt?: number): void {
    for (const { changed } of silentAt === undefined ? this.running : this.#listRunningAt(silentAt))
      if (!changed.has(path)) changed.set(path, earlier);
  }

  listEarlier(): Earlier[] {
    return [...this.running, ...this.unverified].flatMap(({ changed }) => [...changed.values()]);
  }

  #listRunningAt(ctimeMs: number): Watch[] {
    const hadStarted = ({ startedAt }: Watch): boolean => ctimeMs >= startedAt - tickOf(ctimeMs);
    const ended = [...this.unverified].find((watch) => hadStarted(watch) && ctimeMs <= (watch.endedAt ?? 0));
    return ended ? [ended] : [...this.running].filter(hadStarted);
  }
}
