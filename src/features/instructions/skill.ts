import { UserError } from "../../util/phrase.ts";
import { clip } from "../../util/text.ts";
import { flagOf, readClosedFrontMatter, textOf } from "./front-matter.ts";
import { type Filled, fillIn } from "./template.ts";
import { texts } from "./texts.ts";

/** A skill, or a command file: a prompt that `/name` calls. */
export interface Skill {
  kind: "skill" | "command";
  name: string;
  /** The name of the skill's file or folder. `/alias` also runs the skill, unless another skill has that name. */
  alias: string;
  description: string;
  /** The front matter gave no description. */
  undescribed: boolean;
  /** A hint about the arguments to type after the skill's name. */
  hint: string;
  path: string;
  fill(typed: string, variables: Record<string, string>): Filled;
  usersOwn: boolean;
  forModel: boolean;
  forUser: boolean;
  /** The front matter fields that other assistants use and Reins ignores. */
  unused: string[];
}

const MAX_LENGTH = { name: 64, description: 1024, firstLine: 120 };
const UNUSED_FIELDS = "allowed-tools disallowed-tools tools model effort context agent hooks paths shell".split(" ");

/** Reads a `SKILL.md` in the Agent Skills format, or a command file. `name` is the default, taken from its path. */
export function parseSkill(text: string, source: Pick<Skill, "kind" | "name" | "path" | "usersOwn">): Skill {
  const { fields, body } = readClosedFrontMatter(text);
  const description = [fields.description, fields["when-to-use"]].map(textOf).join(" ").trim();
  if (!description && !body) throw new UserError(texts.empty);
  const firstLine = textOf(/^[\s#>*-]*(.*)/.exec(body)?.[1]);
  const argumentNames = /[:{]/.test(textOf(fields.arguments)) ? [] : (textOf(fields.arguments).match(/[\w-]+/g) ?? []);
  const isSkill = source.kind === "skill";
  return {
    ...source,
    // Use the `name` field only for a skill. In a command file, that field is only a title.
    name: asName((isSkill && textOf(fields.name)) || source.name),
    alias: asName(source.name.replace(/.*:/, "")),
    description: description ? clip(description, MAX_LENGTH.description) : clip(firstLine, MAX_LENGTH.firstLine),
    undescribed: !description,
    hint: textOf(fields["argument-hint"]),
    fill: (typed, variables) => fillIn({ path: source.path, body, argumentNames }, typed, variables),
    forModel: isSkill && !forbids(fields["disable-model-invocation"]),
    forUser: flagOf(fields["user-invocable"] ?? fields["user-invokable"]) ?? true,
    unused: UNUSED_FIELDS.filter((field) => textOf(fields[field])),
  };
}

const asName = (text: string): string =>
  clip(
    text
      .trim()
      .replace(/^\/+/, "")
      .replace(/[\s/]+/g, "-"),
    MAX_LENGTH.name,
  );

/** Whether a field forbids something. To be safe, any value other than a clear "no" counts as forbidding. */
const forbids = (value: unknown): boolean => flagOf(value) ?? textOf(value) !== "";
