import {
  type AuthProvider,
  auth,
  computeScopeUnion,
  extractWWWAuthenticateParams,
  type FetchLike,
  type OAuthClientProvider,
  OAuthError,
} from "@modelcontextprotocol/client";
import { UserError } from "../../util/phrase.ts";
import { clip } from "../../util/text.ts";
import type { ServerConfig } from "./config.ts";
import { listenForAnswer } from "./login-answer.ts";
import type { Login, LoginStore } from "./login-store.ts";
import { texts } from "./texts.ts";

const MAX_LOGIN_MS = 10 * 60_000;

/** An error that only the user can fix, by signing in. */
export class NeedsLogin extends UserError {}

/** What a front end does for a login. */
export interface LoginDialog {
  show(url: URL): void;
  /**
   * Asks for the redirect URL, in case the browser is on another machine. Undefined cancels the login. `done` aborts
   * when the URL is no longer needed.
   */
  pasted(done: AbortSignal): Promise<string | undefined>;
}

/** Signs in to one server when the user asks, and otherwise only uses and renews what is stored. */
export class OAuth implements AuthProvider {
  /** The sign-in details from the server's last 401 or 403 response. */
  #challenge: { resourceMetadataUrl?: URL; scope?: string } = {};
  /** The Authorization header that was sent in each response's request. */
  readonly #sent = new WeakMap<Response, string | null>();
  #renewing?: Promise<boolean>;

  constructor(
    private readonly name: string,
    private readonly store: LoginStore,
    private readonly fetchFn: FetchLike,
    private readonly config: NonNullable<ServerConfig["oauth"]> = {},
  ) {}

  async token(): Promise<string | undefined> {
    return this.store.read().tokens?.access_token;
  }

  /** Remembers each request's token, because a 401 may arrive after that token was already renewed. */
  readonly fetch: FetchLike = async (url, init) => {
    const response = await this.fetchFn(url, init);
    this.#sent.set(response, new Headers(init?.headers).get("authorization"));
    return response;
  };

  async onUnauthorized({ response }: { response: Response }): Promise<void> {
    const { resourceMetadataUrl, scope } = extractWWWAuthenticateParams(response);
    this.#challenge = { resourceMetadataUrl, scope };
    const token = await this.token();
    if (token && this.#sent.get(response) !== `Bearer ${token}`) return;
    // A refresh token may be valid only once, so calls that were rejected together share one renewal.
    this.#renewing ??= this.#renew().finally(() => {
      this.#renewing = undefined;
    });
    if (!(await this.#renewing)) throw this.needsLogin(await response.text());
  }

  needsLogin(words: string, scope?: string): NeedsLogin {
    const login = this.store.read();
    if (scope)
      this.store.write({ ...login, wantedScope: computeScopeUnion(login.wantedScope, login.tokens?.scope, scope) });
    return new NeedsLogin(texts.needsLogin(this.name, clip(words.trim(), 200)));
  }

  /** Signs in. The stored login is replaced only if the new sign-in succeeds. */
  async logIn(dialog: LoginDialog): Promise<void> {
    const { wantedScope, tokens, discovery } = this.store.read();
    const listener = await listenForAnswer(this.config.callbackPort);
    const done = new AbortController();
    const timer = setTimeout(() => listener.fail(new UserError(texts.loginTimedOut)), MAX_LOGIN_MS);
    const login: Login = { redirectUrl: listener.redirectUrl, wantedScope };
    const provider: OAuthClientProvider = {
      ...this.#providerFor(login),
      state: () => listener.state,
      redirectToAuthorization(url) {
        // Accept only web URLs. The server chooses this URL, and another scheme could start an arbitrary program.
        if (!/^https?:$/.test(url.protocol)) throw new UserError(texts.badLoginAddress);
        dialog.show(url);
      },
    };
    const scope = computeScopeUnion(this.config.scope, this.#challenge.scope, wantedScope, tokens?.scope);
    // Reuse the known metadata URL. A server that accepts the stored token sends no 401 response that would give it.
    const known = discovery?.resourceMetadataUrl;
    const resourceMetadataUrl = this.#challenge.resourceMetadataUrl ?? (known ? new URL(known) : undefined);
    const options = { resourceMetadataUrl, serverUrl: this.store.url, scope, fetchFn: this.fetchFn };
    try {
      await auth(provider, options);
      dialog.pasted(done.signal).then(listener.paste, listener.fail);
      const { code, iss } = await listener.answer;
      await auth(provider, { ...options, authorizationCode: code, iss });
      this.store.write(login);
    } finally {
      clearTimeout(timer);
      done.abort();
      listener.close();
    }
  }

  async #renew(): Promise<boolean> {
    const login = this.store.read();
    const before = login.tokens;
    if (!before?.refresh_token) return false;
    const options = { ...this.#challenge, serverUrl: this.store.url, fetchFn: this.fetchFn };
    // The provider has no `invalidateCredentials`, so a rejected renewal throws and leaves the stored login unchanged.
    const result = await auth(this.#providerFor(login), options).catch((error) => {
      if (!(error instanceof OAuthError)) throw error;
    });
    if (result === "AUTHORIZED") this.store.write(login);
    // Also succeed if another Reins process renewed the tokens first.
    return result === "AUTHORIZED" || this.store.read().tokens?.access_token !== before.access_token;
  }

  /** Returns an OAuth provider for the SDK. The provider saves the tokens and client details in `login`. */
  #providerFor(login: Login): OAuthClientProvider {
    const { clientId, clientSecret } = this.config;
    const redirectUrl = login.redirectUrl ?? "";
    let verifier = "";
    return {
      redirectUrl,
      sdkLogger: {},
      clientMetadata: {
        client_name: "Reins",
        redirect_uris: [redirectUrl],
        grant_types: ["authorization_code", "refresh_token"],
        response_types: ["code"],
        token_endpoint_auth_method: clientSecret ? "client_secret_basic" : "none",
      },
      clientInformation: () =>
        login.client ?? (clientId ? { client_id: clientId, client_secret: clientSecret } : undefined),
      saveClientInformation(client) {
        login.client = client;
      },
      tokens: () => login.tokens,
      saveTokens(tokens) {
        login.tokens = tokens;
      },
      discoveryState: () => login.discovery,
      saveDiscoveryState(discovery) {
        login.discovery = discovery;
      },
      codeVerifier: () => verifier,
      saveCodeVerifier(fresh) {
        verifier = fresh;
      },
      redirectToAuthorization() {},
    };
  }
}
