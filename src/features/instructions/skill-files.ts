import { basename, dirname, join, relative, sep } from "node:path";
import { isReservedCommand } from "../../session/commands/names.ts";
import { readTextFile } from "../../system/files/files.ts";
import { resolveLinks } from "../../system/files/paths.ts";
import { isInside } from "../../util/paths.ts";
import { type Phrase, phraseOf } from "../../util/phrase.ts";
import type { Places } from "./places.ts";
import type { GuidanceEntry, Reader } from "./reader.ts";
import { parseSkill, type Skill } from "./skill.ts";
import { texts } from "./texts.ts";

type Source = Parameters<typeof parseSkill>[1];

const MAX_LISTED = 200;

/**
 * Finds the skills and command files. If two have the same name, the one from the later entry of `all` wins. Within one
 * entry, a skill wins over a command.
 */
export function findSkills(all: Places[], reader: Reader): Skill[] {
  const seen = new Set<string>();
  const found = new Map<string, Skill>();
  for (const source of all.flatMap((places) => sourcesIn(places, reader)).reverse()) {
    const real = resolveLinks(source.path);
    const skill = seen.has(real) ? undefined : read(source, reader);
    if (!skill) continue;
    seen.add(real);
    const winner = found.get(skill.name.toLowerCase());
    if (winner) reader.skip(skill.path, texts.nameTaken(reader.show(winner.path)));
    else found.set(skill.name.toLowerCase(), skill);
  }
  const unlisted = [...found.values()].filter(({ forModel }) => forModel).slice(MAX_LISTED);
  const skills = [...found.values()].reverse();
  for (const skill of skills) reader.entries.push(entryFor(skill, unlisted.includes(skill)));
  return skills.map((skill) => (unlisted.includes(skill) ? { ...skill, forModel: false } : skill));
}

function sourcesIn({ commands, skills, usersOwn }: Places, reader: Reader): Source[] {
  const commandFiles = commands.flatMap((folder) =>
    reader.markdownIn(folder).map((path): Source => {
      const name = relative(folder, path).replace(/(\.prompt)?\.\w+$/i, "");
      return { kind: "command", name: name.replaceAll(sep, ":"), path, usersOwn };
    }),
  );
  const skillFiles = skills
    .flatMap((folder) => skillFilesIn(folder, reader))
    .map((path): Source => ({ kind: "skill", name: basename(dirname(path)), path, usersOwn }));
  return [...commandFiles, ...skillFiles];
}

/** Skills may be grouped in subfolders. Other files in a skill's own folder are that skill's resources. */
function skillFilesIn(start: string, reader: Reader): string[] {
  const found: string[] = [];
  const strays: string[] = [];
  reader.walk(start, (folder, files) => {
    const file = files.find((path) => basename(path).toLowerCase() === "skill.md");
    if (file) found.push(file);
    else strays.push(...(folder === start ? files.filter((path) => !/readme[^\\/]*$/i.test(path)) : [folder]));
    return !file || folder === start;
  });
  const unused = strays.filter((stray) => !found.some((path) => isInside(path, stray)));
  for (const path of unused) if (!unused.includes(dirname(path))) reader.skip(path, texts.noSkillFile);
  return found;
}

function read(source: Source, reader: Reader): Skill | undefined {
  const text = reader.read(source.path, source.usersOwn);
  if (text === undefined) return undefined;
  try {
    const skill = parseSkill(text, source);
    return skill.forModel && isExplicitOnly(skill) ? { ...skill, forModel: false } : skill;
  } catch (error) {
    reader.refuse(source.path, phraseOf(error));
    return undefined;
  }
}

/** Whether the skill has the Codex setting that means the same as `disable-model-invocation`. */
const isExplicitOnly = ({ path }: Skill): boolean =>
  /^\s*allow_implicit_invocation:\s*["']?false/im.test(readTextFile(join(dirname(path), "agents/openai.yaml")) ?? "");

function entryFor(
  { kind, name, path, forModel, forUser, unused, undescribed }: Skill,
  unlisted: boolean,
): GuidanceEntry {
  const fields = unused.filter((field) => field !== "allowed-tools");
  const remarks: (Phrase | false)[] = [
    kind === "skill" && !forModel && texts.userOnly,
    !forUser && texts.modelOnly,
    forUser && isReservedCommand(name) && texts.reserved(name),
    unused.includes("allowed-tools") && texts.grantsNothing,
    fields.length > 0 && texts.unusedFields(fields.join(", ")),
  ];
  const lacking = forModel && undescribed ? texts.noDescription : undefined;
  const problem = unlisted ? texts.notListed(MAX_LISTED) : lacking;
  return { kind, name, path, remarks: remarks.filter((remark) => remark !== false), problem };
}
