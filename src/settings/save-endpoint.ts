import { join } from "node:path";
import type { Endpoint } from "../model/endpoint.ts";
import { readTextFile, writePrivateFile } from "../system/files/files.ts";

/** Makes this the user's endpoint. The lines that it replaces stay as comments, so no key is lost. Returns the file. */
export function saveEndpoint(reinsHome: string, { baseUrl, apiKey = "", model, api }: Endpoint): string {
  const path = join(reinsHome, ".env");
  const kept = (readTextFile(path) ?? "")
    .replace(/^(?=[ \t]*(export )?REINS_(BASE_URL|API_KEY|MODEL)\b)/gim, "# ")
    .trimEnd();
  // The path is what tells the next run which API to speak.
  const url = api === "messages" ? baseUrl.replace(/\?|$/, "/messages$&") : baseUrl;
  const lines = Object.entries({ BASE_URL: url, API_KEY: apiKey, MODEL: model }).map(
    ([name, value]) => `REINS_${name}=${quoted(value)}`,
  );
  writePrivateFile(path, `${[...(kept ? [kept] : []), ...lines].join("\n")}\n`);
  return path;
}

/** A `.env` file has no escapes, so the quote is one that the value lacks. */
const quoted = (value: string): string => (value.includes("'") ? `\`${value}\`` : `'${value}'`);
