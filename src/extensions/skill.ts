import { parse, parseDocument } from "yaml";
import { clip, isObject } from "../core/text.ts";
import { extensions } from "../i18n/extensions.ts";
import { UserError } from "../i18n/phrase.ts";

export interface Skill {
  name: string;
  description: string;
  path: string;
  body: string;
}

/** Reads a `SKILL.md` in the Agent Skills format. */
export function parseSkill(text: string, folderName: string, path: string): Skill {
  const [, header = "", body = ""] = /^\s*--- *\n(.*?)\n--- *(?:\n|$)(.*)/s.exec(text) ?? [];
  const isValid = parseDocument(header).errors.length === 0;
  const fields: unknown = parse(isValid ? header : quoteDescription(header), { logLevel: "error" });
  if (!isObject(fields) || typeof fields.description !== "string" || !fields.description.trim())
    throw new UserError(extensions.badSkill);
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

/** Many skills have a colon in a bare description, which YAML forbids. */
const quoteDescription = (header: string): string =>
  header.replace(/(?<=^description: ).+/m, (value) => JSON.stringify(value));
