import { parse } from "yaml";
import { clip, isObject } from "../core/text.ts";
import { extensions } from "../words/extensions.ts";
import { Problem } from "../words/phrase.ts";

export interface Skill {
  name: string;
  description: string;
  path: string;
  body: string;
}

/** Reads a `SKILL.md` in the Agent Skills format. */
export function parseSkill(text: string, folderName: string, path: string): Skill {
  const [, header = "", body = ""] = /^\s*--- *\n(.*?)\n--- *(?:\n|$)(.*)/s.exec(text) ?? [];
  const fields: unknown = parse(header, { logLevel: "error" });
  if (!isObject(fields) || typeof fields.description !== "string") throw new Problem(extensions.badSkill);
  const name = String(fields.name ?? folderName)
    .trim()
    .replace(/\s+/g, "-");
  return {
    name: clip(name, 64),
    description: clip(fields.description.replace(/\s+/g, " ").trim(), 1024),
    path,
    body: body.trim(),
  };
}
