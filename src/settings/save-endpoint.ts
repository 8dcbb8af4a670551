import { join } from "node:path";
import type { Endpoint } from "../model/endpoint.ts";
import { readTextFile, writePrivateFile } from "../system/files/files.ts";

/**
 * Saves a URL, key and model as the user's endpoint, and returns the file's path. Replaced lines are kept as comments,
 * so that no key is lost.
 */
export function saveEndpoint(reinsHome: string, { baseUrl, apiKey = "", model, api }: Endpoint): string {
  const path = join(reinsHome, ".env");
  const kept = (readTextFile(path) ?? "")
    .replace(/^(?=[ \t]*(export )?REINS_(BASE_URL|API_KEY|MODEL)\b)/gim, "# ")
    .trimEnd();
  // The `/messages` path tells the next run which API to use.
  const url = api === "messages" ? baseUrl.replace(/\?|$/, "/messages$&") : baseUrl;
  const lines = Object.entries({ BASE_URL: url, API_KEY: apiKey, MODEL: model }).map(
    ([name, value]) => `REINS_${name}=${quoted(value)}`,
  );
  writePrivateFile(path, `${[...(kept ? [kept] : []), ...lines].join("\n")}\n`);
  return path;
}

/** A `.env` file has no escape sequences, so this picks a quote character that the value does not contain. */
const quoted = (value: string): string => (value.includes("'") ? `\`${value}\`` : `'${value}'`);
