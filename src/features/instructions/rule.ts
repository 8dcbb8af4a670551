import { relative, sep } from "node:path";
import picomatch from "picomatch";
import { isInside } from "../../util/paths.ts";
import { flagOf, readFrontMatter, textOf } from "./front-matter.ts";

interface Rule {
  body: string;
  /** The patterns of the files that the rule applies to. Empty if the rule always applies. */
  globs: string[];
  covers(path: string): boolean;
  /** The rule is never loaded automatically. It applies only when someone asks for it. */
  onRequest: boolean;
}

/**
 * Parses a rule file in the format of Claude Code (`paths`), Cursor (`globs`, `alwaysApply`) or Copilot (`applyTo`).
 */
export function parseRule(text: string, path: string, base: string): Rule {
  const { fields, body } = readFrontMatter(text);
  const listed = [fields.paths ?? fields.globs ?? fields.applyto].flat().flatMap(globsIn);
  const always = flagOf(fields.alwaysapply) ?? listed.some((glob) => glob === "**" || glob === "**/*");
  const globs = always ? [] : listed;
  const matches = picomatch(globs.map(widenGlob), { dot: true });
  const waitsByDefault = /\.(mdc|instructions\.md)$/i.test(path) || "alwaysapply" in fields;
  return {
    body,
    globs,
    covers: (file) => isInside(file, base) && matches(relative(base, file).replaceAll(sep, "/")),
    onRequest: !always && globs.length === 0 && waitsByDefault,
  };
}

/** Splits a list of glob patterns at the commas that are outside braces. */
function globsIn(value: unknown): string[] {
  const list = textOf(value).replace(/^\[(.*)\]$/, "$1");
  const globs = list.match(/(?:\{[^{}]*\}|[^,])+/g) ?? [];
  return globs.map((glob) => glob.replace(/^[\s"']+|[\s"']+$/g, "")).filter(Boolean);
}

/**
 * Widens a pattern to work as in `.gitignore`: a bare name matches in any folder, and a folder matches everything in
 * it.
 */
function widenGlob(glob: string): string {
  const anchored = glob.replace(/\/$/, "").includes("/") ? glob.replace(/^\.?\//, "") : `**/${glob}`;
  return anchored.endsWith("/") ? `${anchored}**` : anchored;
}
