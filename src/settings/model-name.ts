import type { Config } from "./config-schema.ts";

export interface ModelName {
  /** The model's id. Empty for `@NAME`, which means the model that is set for that endpoint. */
  id: string;
  /** The name of one of the user's endpoints. */
  endpoint?: string;
}

/** Parses `ID`, `ID@NAME` or `@NAME`. Some real ids contain an `@`, so NAME counts only if that endpoint exists. */
export function parseModelName(text: string, endpoints: readonly string[]): ModelName {
  const at = text.lastIndexOf("@");
  const endpoint = text.slice(at + 1);
  return at >= 0 && endpoints.includes(endpoint) ? { id: text.slice(0, at), endpoint } : { id: text };
}

export const listEndpointNames = (config: Config): string[] => Object.keys(config.endpoints ?? {});
