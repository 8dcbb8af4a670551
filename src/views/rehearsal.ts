import type { ChangedFile, Rehearsal } from "../core/events/changes.ts";
import { formatDuration, joined, showHidden } from "../util/format.ts";
import type { Language } from "../util/phrase.ts";
import { type Folded, foldToFolders } from "./folded-files.ts";
import type { Section } from "./section.ts";
import { common } from "./texts/common.ts";
import { explainObstacle, rehearsalTexts, WOULD } from "./texts/rehearsal.ts";
import { CHANGES, traceTexts } from "./texts/trace.ts";

/** One line about a rehearsal on an approval card. */
export interface Finding {
  kind: "headline" | "warning" | "note" | "output" | ChangedFile["change"];
  label?: string;
  text: string;
}

const KINDS: ChangedFile["change"][] = ["removed", "changed", "added"];
const MAX = { names: 12, outputLines: 5, outputLinesOnSuccess: 3, namesInFull: 2000 };

export const endingOf = ({ exitCode }: Rehearsal, language: Language): string =>
  (exitCode === undefined ? rehearsalTexts.unfinished : traceTexts.exit(exitCode))[language];

/**
 * Lists first what the rehearsal could not do, so that a short list of changes does not make a command look harmless.
 */
export function findingsOf(rehearsal: Rehearsal, language: Language): Finding[] {
  const { files, output, obstacles, exitCode, ms } = rehearsal;
  const headline = joined([rehearsalTexts.done[language], endingOf(rehearsal, language), formatDuration(ms)]);
  const changes = KINDS.flatMap((kind): Finding | [] => {
    const paths = pathsOf(files, kind);
    const text = namesOf(paths, MAX.names, language).join(", ");
    return paths.length > 0 ? { kind, label: WOULD[kind](paths.length)[language], text } : [];
  });
  const isWhole = exitCode !== undefined && obstacles.length === 0;
  return [
    { kind: exitCode === 0 ? "headline" : "warning", text: headline },
    ...obstacles.map((obstacle): Finding => ({ kind: "warning", text: explainObstacle(obstacle)[language] })),
    ...changes,
    ...(files.length === 0 && isWhole ? [{ kind: "note", text: rehearsalTexts.noChanges[language] } as const] : []),
    // If the command succeeded, its file changes matter more than its output.
    ...outputFindings(output).slice(exitCode === 0 && files.length > 0 ? -MAX.outputLinesOnSuccess : 0),
  ];
}

export const outputFindings = (output: string): Finding[] =>
  output
    .slice(-4000)
    .split("\n")
    .filter((line) => line.trim())
    .slice(-MAX.outputLines)
    .map((text) => ({ kind: "output", text }));

/** The full details of a rehearsal. */
export function sectionsOf(rehearsal: Rehearsal, language: Language): Section[] {
  const { files, total, diff = "", output, obstacles, sizes = [] } = rehearsal;
  const sized = (name: string): string => {
    const size = sizes.find(({ path }) => path === name);
    return joined([name, size && rehearsalTexts.sizes(size.before, size.after)[language]]);
  };
  const names = KINDS.flatMap((kind) =>
    namesOf(pathsOf(files, kind), MAX.namesInFull, language).map((name) => `${CHANGES[kind]} ${sized(name)}`),
  );
  const more = total > files.length ? [common.more(total - files.length)[language]] : [];
  const sections = [
    { title: "", text: obstacles.map((each) => explainObstacle(each)[language]).join("\n"), isDiff: false },
    { title: traceTexts.sections.files[language], text: [...names, ...more].join("\n"), isDiff: false },
    { title: traceTexts.sections.diff[language], text: diff, isDiff: true },
    { title: traceTexts.sections.output[language], text: output, isDiff: false },
  ];
  return sections.filter(({ text }) => text);
}

const pathsOf = (files: ChangedFile[], kind: ChangedFile["change"]): string[] =>
  files.flatMap(({ path, change }) => (change === kind ? path : []));

function namesOf(paths: string[], maxNames: number, language: Language): string[] {
  const folded = foldToFolders(paths, maxNames);
  // If the changed paths do not all fit, the largest folders are shown.
  const named = folded.length > maxNames ? folded.toSorted((a, b) => b.count - a.count) : folded;
  const rest = named.slice(maxNames).reduce((sum, { count }) => sum + count, 0);
  const nameOf = ({ path, count }: Folded): string => {
    const name = showHidden(path).replaceAll("\n", "⟨U+000A⟩");
    return count > 1 ? `${name} ${rehearsalTexts.inFolder(count)[language]}` : name;
  };
  return [...named.slice(0, maxNames).map(nameOf), ...(rest > 0 ? [common.more(rest)[language]] : [])];
}
