import { join } from "node:path";
import type { Endpoint } from "../model/endpoint.ts";
import { type Phrase, phraseOf, UserError } from "../util/phrase.ts";
import {
  type Address,
  checkedKey,
  checkedUrl,
  findAddress,
  findSetting,
  type Setting,
  tidyUrl,
  withoutBearer,
} from "./address.ts";
import { merge } from "./config.ts";
import type { Config, Tuning } from "./config-schema.ts";
import { FAMILIES, misspellings, readEnvFile, type Source, sourceOf } from "./env-source.ts";
import { listEndpointNames, parseModelName } from "./model-name.ts";
import { texts } from "./texts.ts";

/** An endpoint, and where each of its settings came from. Its model is "" until one is chosen. */
export interface Connection {
  endpoint: Endpoint;
  origins: { baseUrl: Phrase; apiKey?: Phrase; model?: Phrase };
  /** The endpoint's name, if it is one of the user's named endpoints. */
  endpointName?: string;
}

export const withModel = (connection: Connection, model: string): Connection => ({
  ...connection,
  endpoint: { ...connection.endpoint, model },
});

/** Sets the reasoning effort. The value "default" leaves the choice to the endpoint. */
export const withEffort = (connection: Connection, effort: string): Connection => ({
  ...connection,
  endpoint: { ...connection.endpoint, reasoningEffort: effort === "default" ? undefined : effort },
});

/** No endpoint has been configured yet. This is expected on the first run. */
export class NoEndpoint extends UserError {}

export interface Given {
  baseUrl?: string;
  apiKey?: string;
  model?: string;
}

/** Reads the endpoint variables from every source, and builds a connection from them. */
export class Variables {
  readonly folderFile: string;
  readonly #homeFile: string;
  readonly #folder: Source;
  readonly #own: Source[];
  readonly #all: Source[];

  constructor(
    given: Given,
    env: NodeJS.ProcessEnv,
    startFolder: string,
    reinsHome: string,
    private readonly warnings: Phrase[],
  ) {
    this.folderFile = join(startFolder, ".env");
    this.#homeFile = join(reinsHome, ".env");
    const options = { REINS_BASE_URL: given.baseUrl, REINS_API_KEY: given.apiKey, REINS_MODEL: given.model };
    const stronger = [sourceOf(options, texts.asOption), sourceOf(env, texts.inEnvironment)];
    const home = readEnvFile(this.#homeFile, warnings);
    this.#folder = sourceOf({}, home.describe);
    try {
      if (startFolder !== reinsHome) this.#folder = readEnvFile(this.folderFile, warnings);
    } catch (error) {
      // The file belongs to the project and may be meant for another program, so an error in it is only a warning.
      warnings.push(phraseOf(error));
    }
    this.#own = [...stronger, home];
    this.#all = [...stronger, this.#folder, home];
  }

  /**
   * The URL that the start folder's `.env` would use instead of the user's own endpoint, if any. Using it needs trust.
   */
  redirect(config: Config): string | undefined {
    const [own, all] = [this.#own, this.#all].map((sources) => {
      const name = namedChoice(sources, config)?.name;
      return name ? config.endpoints?.[name]?.base_url : urlOf(findAddress(sources));
    });
    return own && all !== own ? (all ?? "REINS_API_KEY") : undefined;
  }

  /** Every key that Reins knows of, by the name of its variable. */
  keys({ endpoints = {} }: Config): [name: string, key: string][] {
    const names = [
      ...FAMILIES.map((family) => `${family}_API_KEY`),
      ...Object.values(endpoints).flatMap((named) => named.api_key_env ?? []),
    ];
    return names.flatMap((name) =>
      this.#all.flatMap((source): [string, string][] => {
        const key = findSetting(name, [source]);
        return key ? [[name, withoutBearer(key.value)]] : [];
      }),
    );
  }

  /** Throws a `UserError` that says which setting is missing or wrong. */
  connection(config: Config, trusted: boolean): Connection {
    const sources = this.redirect(config) && !trusted ? this.#own : this.#all;
    const choice = namedChoice(sources, config);
    if (choice) return this.named(choice.name, config, choice.model);

    const address = findAddress(sources);
    this.warnings.push(...misspellings(sources, FAMILIES.slice(0, address && FAMILIES.indexOf(address.family) + 1)));
    if (!address) throw new NoEndpoint(texts.noEndpoint(this.#homeFile), 2);
    const { family, baseUrl } = address;
    if (!baseUrl) throw new UserError(texts.noBaseUrl(family), 2);
    const own = findAddress(this.#own);
    if (urlOf(address) === urlOf(own) && own?.family === family) return connect({ ...address, baseUrl }, config.model);

    // The folder's `.env` chose this endpoint, so no key or header from another source may be sent to it.
    const { host } = new URL(checkedUrl(baseUrl));
    const keyName = `${family}_API_KEY`;
    const apiKey = baseUrl.source === this.#folder ? findSetting(keyName, [this.#folder]) : address.apiKey;
    if (address.apiKey && !apiKey) this.warnings.push(texts.keyWithheld(this.folderFile, host, keyName));
    else this.warnings.push(texts.folderEndpoint(this.folderFile, host));
    return connect({ ...address, baseUrl, apiKey }, { ...config.model, headers: undefined });
  }

  /** One of the user's `[endpoints.NAME]`. */
  named(name: string, config: Config, chosenModel?: Setting): Connection {
    const { base_url = "", api_key_env, model, ...tuning } = config.endpoints?.[name] ?? {};
    const setting = (key: string, value: string): Setting => ({
      value,
      origin: texts.inFile(`endpoints.${name}.${key}`, "config.toml"),
    });
    const apiKey = api_key_env ? findSetting(api_key_env, this.#own) : undefined;
    if (api_key_env && !apiKey) throw new UserError(texts.missingKey(api_key_env, name), 2);
    const address = {
      baseUrl: setting("base_url", base_url),
      apiKey,
      model: chosenModel ?? (model ? setting("model", model) : undefined),
    };
    // Leave out the default endpoint's headers, because they may hold a credential that is meant only for it.
    const connection = connect(address, merge<Tuning>({ ...config.model, headers: undefined }, tuning));
    return { ...connection, endpointName: name };
  }
}

/** A model written as `ID@NAME`, where NAME is one of the user's endpoints. */
function namedChoice(sources: Source[], config: Config): { name: string; model?: Setting } | undefined {
  const wanted = findSetting("REINS_MODEL", sources);
  const { id, endpoint: name } = parseModelName(wanted?.value ?? "", listEndpointNames(config));
  if (!wanted || name === undefined) return undefined;
  return { name, model: id ? { ...wanted, value: id } : undefined };
}

const urlOf = (address?: Address): string | undefined =>
  address?.baseUrl && (tidyUrl(address.baseUrl.value) ?? address.baseUrl.value);

export function connect(
  { baseUrl, apiKey, model }: Omit<Address, "family"> & { baseUrl: Setting },
  tuning: Tuning = {},
): Connection {
  return {
    endpoint: {
      baseUrl: checkedUrl(baseUrl),
      apiKey: apiKey && checkedKey(apiKey),
      model: model?.value ?? "",
      api: tuning.api ?? (/\/messages\/*(\?|$)/.test(baseUrl.value) ? "messages" : undefined),
      headers: tuning.headers,
      body: tuning.body,
      reasoningEffort: tuning.reasoning_effort,
      temperature: tuning.temperature,
      maxOutputTokens: tuning.max_output_tokens,
      idleTimeoutMs: tuning.idle_timeout_s && tuning.idle_timeout_s * 1000,
      maxRetries: tuning.max_retries ?? 6,
      acceptUnfinished: tuning.accept_unfinished,
      chatOnly: tuning.tools === false,
      small: tuning.small,
    },
    origins: { baseUrl: baseUrl.origin, apiKey: apiKey?.origin, model: model?.origin },
  };
}
