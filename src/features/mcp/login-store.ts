import { hash } from "node:crypto";
import { existsSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import type {
  OAuthDiscoveryState,
  StoredOAuthClientInformation,
  StoredOAuthTokens,
} from "@modelcontextprotocol/client";
import type { Secrets } from "../../secrets/secrets.ts";
import { readState, writeState } from "../../system/files/files.ts";

export interface Login {
  url?: string;
  redirectUrl?: string;
  client?: StoredOAuthClientInformation;
  tokens?: StoredOAuthTokens;
  discovery?: OAuthDiscoveryState;
  /** What the server has asked for since, which the next login adds. */
  wantedScope?: string;
}

/** One server's login, kept by its address: a project's entry that takes a server's name must not get its token. */
export class LoginStore {
  readonly #file: string;

  constructor(
    reinsHome: string,
    readonly url: string,
    private readonly secrets: Secrets,
  ) {
    // By this name the file counts as a secret for every tool.
    this.#file = join(reinsHome, "logins", hash("sha256", new URL(url).href).slice(0, 32), "credentials.json");
  }

  get exists(): boolean {
    return existsSync(this.#file);
  }

  /** Always from the disk, since another run may have renewed the tokens. */
  read(): Login {
    const login = readState<Login>(this.#file);
    for (const token of [login.tokens?.access_token, login.tokens?.refresh_token])
      if (token) this.secrets.addKey("MCP_TOKEN", token);
    return login;
  }

  write(login: Login): void {
    writeState(this.#file, { ...login, url: this.url });
  }

  remove(): void {
    rmSync(dirname(this.#file), { recursive: true, force: true });
  }
}
