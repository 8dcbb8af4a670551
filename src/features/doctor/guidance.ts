import { homedir } from "node:os";
import { dirname, join } from "node:path";
import { findPathGuard } from "../../policy/paths.ts";
import type { Settings } from "../../settings/settings.ts";
import { realPath } from "../../system/files/paths.ts";
import { findRepository, foldersFromRoot } from "../../system/git/repository.ts";
import { Processes } from "../../system/processes/processes.ts";
import { listFilesIn } from "../../tools/list-files.ts";
import { joined, showHidden } from "../../util/format.ts";
import { compose, type Phrase } from "../../util/phrase.ts";
import { foreignIn, usersForeign } from "../instructions/foreign.ts";
import { Instructions } from "../instructions/instructions.ts";
import { type GuidanceEntry, Reader } from "../instructions/reader.ts";
import { Agents } from "../subagents/definitions.ts";
import { texts as subagentTexts } from "../subagents/texts.ts";
import { texts } from "./texts.ts";

interface Group {
  title: Phrase;
  /** A line for each file. */
  lines: Phrase;
  hasProblem: boolean;
}

/** Captures the folder that an instruction file applies to. */
const OWNER = /^(.+?)\/(?:(?:AGENTS|CLAUDE|GEMINI)[^/]*\.md$|\.(?:claude|agents|cursor|codex)\/)/i;

/**
 * Reports which instruction and skill files are loaded, and why others are skipped. The files are read again for this.
 */
export async function surveyGuidance(
  settings: Settings,
  folders = [settings.workspace, ...settings.addedFolders],
): Promise<Group[]> {
  const { workspace } = settings;
  const reader = new Reader(settings, folders);
  const instructions = new Instructions(
    settings,
    () => folders,
    () => {},
  );
  await instructions.refresh();
  const above = foldersFromRoot(workspace).filter((folder) => folder !== realPath(homedir()));
  const entries = [...instructions.entries, ...usersForeign(settings), ...above.flatMap(foreignIn)];
  const troubles: Phrase[] = [];
  const isPrivate = (path: string): boolean => findPathGuard(path, settings) !== undefined;
  const agents = new Agents(settings, isPrivate, (phrase) => troubles.push(phrase));
  await agents.refresh();
  for (const { path, unusedFields = [] } of agents.all) {
    const remarks = unusedFields.length > 0 ? [subagentTexts.unusedFields(unusedFields)] : [];
    if (path) entries.push({ kind: "agent", path, remarks });
  }
  entries.push(...troubles.map((problem): GuidanceEntry => ({ kind: "skipped", path: "", remarks: [], problem })));
  for (const folder of [...(await foldersWithGuidance(settings)), ...folders.slice(1)]) {
    const when = texts.whenIn(`${reader.show(folder)}/`);
    const own = (await instructions.gatherIn(folder)).entries;
    const later = (entry: GuidanceEntry): GuidanceEntry => ({ ...entry, remarks: [when, ...entry.remarks] });
    entries.push(...own.map((entry) => (entry.kind === "skipped" ? entry : later(entry))), ...foreignIn(folder));
  }
  const lineOf = ({ name, path, remarks, problem }: GuidanceEntry): Phrase =>
    compose((language) => {
      const said = [...remarks, problem].map((remark) => remark?.[language]);
      return showHidden(joined([name && `/${name}`, path && reader.show(path), ...said]));
    });
  return Object.entries(texts.kinds).flatMap(([kind, title]) => {
    const own = entries.filter((entry) => entry.kind === kind);
    const lines = compose((language) => own.map((entry) => lineOf(entry)[language]).join("\n"));
    return own.length > 0 ? { title, lines, hasProblem: own.some(({ problem }) => problem) } : [];
  });
}

/**
 * Finds the subfolders that have instructions. Searches only inside a repository, because any other folder could be as
 * large as a whole disk.
 */
async function foldersWithGuidance({ workspace }: Settings): Promise<string[]> {
  if (!findRepository(workspace)) return [];
  const place = { workspace, processes: new Processes() };
  const { files } = await listFilesIn(place, ".", (file) => OWNER.test(file), new AbortController().signal);
  const owners = files.map((file) => OWNER.exec(file)?.[1] ?? dirname(file));
  const own = owners.filter((folder) => !/(^|\/)\.(claude|agents)(\/|$)/.test(folder));
  return [...new Set(own)].sort().map((folder) => join(workspace, folder));
}
