import { statSync } from "node:fs";
import { basename } from "node:path";
import { type Event, startsTurn } from "../../core/events.ts";
import type { Kept } from "../../core/kept.ts";
import { tolerate, UNREACHABLE } from "../../system/errors.ts";

const MAX_SKILLS = 4;
/** After this many turns a skill has probably done its job, so compaction keeps only its name. */
const TURNS_IN_USE = 10;
const CHANGED = "This skill is in use, but its file has changed since you got it. Read it again before you follow it:";

/** Tracks the skills that the user has run or the model has read, so that compaction can preserve them. */
export class SkillsInUse {
  /** The skills in use, keyed by path. The most recently used skill is last. */
  readonly #skills = new Map<string, { text: string; turn: number; seq: number; at: number }>();
  #turn = 0;

  listKept(): Kept[] {
    return [...this.#skills].slice(-MAX_SKILLS).map(([path, { text, turn, at }]) => {
      if (this.#turn - turn > TURNS_IN_USE) return { heading: "This skill was used earlier:", text: path };
      const changedAt = tolerate(UNREACHABLE, () => statSync(path))?.mtimeMs ?? Infinity;
      if (Math.floor(changedAt) > at) return { heading: CHANGED, text: path, isRepeated: true };
      return { heading: `The skill ${path} is in use. Follow it for as long as its task lasts:`, text };
    });
  }

  apply(event: Event): void {
    if (startsTurn(event)) this.#turn++;
    if (event.type === "user" && event.skill && event.brief) this.#add(event.skill, event.brief, event);
    if (event.type === "result" && event.name === "read_file" && event.seen) {
      const { path, parts } = event.seen;
      const isStart = !parts || parts[0]?.[0] === 1;
      if (basename(path) === "SKILL.md" && isStart) this.#add(path, event.text, event);
    }
    if (event.type !== "hookResult") return;
    for (const [path, { seq }] of this.#skills) if (seq === event.withheld) this.#skills.delete(path);
  }

  #add(path: string, text: string, { seq, at }: Event): void {
    this.#skills.delete(path);
    this.#skills.set(path, { text, turn: this.#turn, seq, at });
  }
}
