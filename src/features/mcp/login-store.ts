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
  /** A scope that the server asked for after the login. The next login requests it too. */
  wantedScope?: string;
}

/** One server's login. It is stored by URL, so that a project's entry with the same name cannot get the token. */
export class LoginStore {
  readonly #file: string;

  constructor(
    reinsHome: string,
    readonly url: string,
    private readonly secrets: Secrets,
  ) {
    // Reins's tools treat any file with this name as a secret.
    this.#file = join(reinsHome, "logins", hash("sha256", new URL(url).href).slice(0, 32), "credentials.json");
  }

  get exists(): boolean {
    return existsSync(this.#file);
  }

  /** Always reads the login from disk, because another Reins process may have renewed the tokens. */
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
