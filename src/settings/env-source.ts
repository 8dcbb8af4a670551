import { parse } from "dotenv";
import { distance } from "fastest-levenshtein";
import { readTextFile } from "../system/files/files.ts";
import type { Phrase } from "../util/phrase.ts";
import { texts } from "./texts.ts";

/** The prefixes of the endpoint variables, in order of preference. */
export const FAMILIES = ["REINS", "TAOTOKEN", "OPENAI"] as const;
export type Family = (typeof FAMILIES)[number];

const FIELDS = {
  API_KEY: /^(API_?KEY|KEY|TOKEN|API_TOKEN)$/,
  BASE_URL: /^(BASE_?URL|URL|BASE|API_BASE|API_URL|ENDPOINT)$/,
  MODEL: /^MODEL(_NAME|_ID)?$/,
};

/** One place that variables come from. */
export interface Source {
  values: Record<string, string>;
  describe(name: string): Phrase;
}

/** Strips stray quotes and spaces from each value, and treats an empty value as unset. */
export function sourceOf(given: Record<string, string | undefined>, describe: Source["describe"]): Source {
  const entries = Object.entries(given).map(([name, value = ""]) => [
    name,
    value.replace(/^[\s"'“”‘’\u200b]+|[\s"'“”‘’\u200b]+$/g, ""),
  ]);
  return { values: Object.fromEntries(entries.filter(([, value]) => value)), describe };
}

/** Reads a `.env` file. Its values are never merged into the environment. */
export function readEnvFile(path: string, warnings: Phrase[]): Source {
  const text = readTextFile(path) ?? "";
  const values = Object.fromEntries(Object.entries(parse(text)).map(([name, value]) => [name.toUpperCase(), value]));
  for (const [index, line] of text.split(/\r\n?|\n/).entries()) {
    const name = /^[^#=]*?\b((REINS|TAOTOKEN|OPENAI)_(API_KEY|BASE_URL|MODEL))\b/i.exec(line)?.[1];
    if (name && !(name.toUpperCase() in values)) warnings.push(texts.unreadLine(path, index + 1));
  }
  return sourceOf(values, (name) => texts.inFile(name, path));
}

/** Warns about variables that look like a misspelling of an unset variable in one of these families. */
export function misspellings(sources: Source[], families: readonly Family[]): Phrase[] {
  const unset = families
    .flatMap((family) =>
      Object.entries(FIELDS).map(([field, aliases]) => ({ family, aliases, meant: `${family}_${field}` })),
    )
    .filter(({ meant }) => !sources.some(({ values }) => values[meant]));
  return sources.flatMap(({ values, describe }) =>
    Object.keys(values).flatMap((name) => {
      const upper = name.toUpperCase();
      const near = unset.find(
        ({ family, aliases, meant }) =>
          distance(upper, meant) <= 2 ||
          (upper.startsWith(`${family}_`) && aliases.test(upper.slice(family.length + 1))),
      );
      return near ? texts.misspelt(describe(name), near.meant) : [];
    }),
  );
}
