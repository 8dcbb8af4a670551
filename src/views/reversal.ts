import type { ChangedFile } from "../core/events.ts";
import type { Language } from "../i18n/phrase.ts";
import { stored } from "../i18n/stored.ts";
import { CHANGES } from "../i18n/trace.ts";

/** What an undo or a redo does, or would do. */
export interface Reversal {
  /** What the user said in the earliest turn concerned. */
  message: string;
  files: (ChangedFile & { byCommand?: boolean })[];
  kept: string[];
  headMoved?: boolean;
  uncovered?: boolean;
}

/** The files, at most `most` of them, and then what cannot be taken back. */
export function reversalLines(
  { files, kept: notWhole, headMoved, uncovered }: Reversal,
  language: Language,
  most = Infinity,
): string[] {
  const more = (list: unknown[]): string[] => (list.length > most ? [stored.more(list.length - most)[language]] : []);
  const touched = new Set(files.map(({ path }) => path));
  const kept = notWhole.filter((path) => !touched.has(path));
  const named = files.slice(0, most).map(({ change, path, byCommand }) => {
    const note = notWhole.includes(path) ? stored.partly : byCommand && stored.byCommand;
    return `${CHANGES[change]} ${path}${note ? `  (${note[language]})` : ""}`;
  });
  const warnings = [
    kept.length > 0 && stored.kept([...kept.slice(0, most), ...more(kept)].join(", ")),
    headMoved && stored.headMoved,
    uncovered && stored.uncovered,
  ];
  return [
    ...[...named, ...more(files)].map((line) => `  ${line}`),
    ...warnings.flatMap((warning) => (warning ? warning[language] : [])),
  ];
}
