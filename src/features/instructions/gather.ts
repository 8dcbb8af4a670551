import { shortPath } from "../../util/paths.ts";
import { InstructionFiles } from "./instruction-files.ts";
import type { Places } from "./places.ts";
import type { GuidanceEntry, Reader } from "./reader.ts";
import type { Skill } from "./skill.ts";

/** The instructions, rules and skills that were found in a set of folders. */
export interface Gathered {
  files: InstructionFiles;
  skills: Skill[];
  /** What the model is told: the instructions, and a line for each skill. */
  blocks: string[];
  entries: GuidanceEntry[];
}

/** Collects instructions, rules and skills. The parsers are imported only if there is a file to parse. */
export async function gather(all: Places[], reader: Reader, earlier?: Gathered): Promise<Gathered> {
  const files = new InstructionFiles(reader, earlier?.files);
  for (const places of all) await files.add(places);
  const hasSkills = all.some(({ skills, commands }) => skills.length + commands.length > 0);
  const skills = hasSkills ? (await import("./skill-files.ts")).findSkills(all, reader) : [];
  const lines = skills
    .filter(({ forModel }) => forModel)
    .map(({ name, description, path }) => `- ${name}: ${description} (${shortPath(path, reader.settings.workspace)})`);
  const listing = lines.length > 0 ? [`Skills. When one fits the task, read its file first:\n${lines.join("\n")}`] : [];
  return { files, skills, blocks: [...files.blocks, ...listing], entries: reader.entries };
}
