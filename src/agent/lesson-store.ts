import { join } from "node:path";
import { readState, writeState } from "../host/files.ts";
import { type Phrase, phraseOf } from "../i18n/phrase.ts";
import { stored } from "../i18n/stored.ts";
import type { LessonStore, Quirks } from "../model/lessons.ts";

type Lessons = Record<string, { at: number; quirks: Quirks }>;

/** Endpoints get upgraded, so what one refused is tried again after a while. */
const REMEMBERED_MS = 7 * 86_400_000;

/** Lessons only save requests, so a file that cannot be used costs a notice and never a turn. */
export function lessonStoreIn(reinsHome: string, warn: (phrase: Phrase) => void): LessonStore {
  const path = join(reinsHome, "endpoints.json");
  const orWarn = <Value>(work: () => Value): Value | undefined => {
    try {
      return work();
    } catch (error) {
      warn(stored.lessonsLost(phraseOf(error)));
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
