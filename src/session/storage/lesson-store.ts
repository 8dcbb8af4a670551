import { join } from "node:path";
import type { LessonStore, Quirks } from "../../model/lessons.ts";
import { readState, writeState } from "../../system/files/files.ts";
import { type Phrase, phraseOf } from "../../util/phrase.ts";
import { texts } from "../texts.ts";

type Lessons = Record<string, { at: number; quirks: Quirks }>;

/** Endpoints get upgraded, so a request feature that was rejected is tried again after this time. */
const REMEMBERED_MS = 7 * 86_400_000;

/**
 * Stores what was learned from rejected requests. This data only avoids retries, so an unusable file never fails a
 * turn.
 */
export function lessonStoreIn(reinsHome: string, warn: (phrase: Phrase) => void): LessonStore {
  const path = join(reinsHome, "endpoints.json");
  const orWarn = <Value>(work: () => Value): Value | undefined => {
    try {
      return work();
    } catch (error) {
      warn(texts.lessonsLost(phraseOf(error)));
      return undefined;
    }
  };
  const fresh = (): Lessons => {
    const all = orWarn(() => readState<{ lessons: Lessons }>(path).lessons) ?? {};
    return Object.fromEntries(Object.entries(all).filter(([, each]) => Date.now() - each?.at < REMEMBERED_MS));
  };
  return {
    recall: (key) => fresh()[key]?.quirks ?? {},
    keep: (key, quirks) =>
      orWarn(() => writeState(path, { lessons: { ...fresh(), [key]: { at: Date.now(), quirks } } })),
  };
}
