import { describe, expect, test } from "vitest";
import { tidyUrl } from "../../src/settings/address.ts";
import { dotenv, MINE, setting, THEIRS } from "./support.ts";

const OWN = { REINS_BASE_URL: MINE, REINS_API_KEY: "my-key", REINS_MODEL: "my-model" };

describe("families and sources", () => {
  test.each([
    [{ TAOTOKEN_API_KEY: "t" }, ["https://taotoken.net/api/v1", "t", "gpt-4o"]],
    [{ OPENAI_API_KEY: "o" }, ["https://api.openai.com/v1", "o", ""]],
    [{ OPENAI_API_KEY: "o", TAOTOKEN_API_KEY: "t", TAOTOKEN_BASE_URL: MINE }, [MINE, "t", "gpt-4o"]],
    [{ OPENAI_API_KEY: "o", OPENAI_MODEL: "x", REINS_BASE_URL: MINE }, [MINE, undefined, ""]],
    [{ OPENAI_BASE_URL: MINE, OPENAI_MODEL: "x", REINS_MODEL: "y" }, [MINE, undefined, "y"]],
    [{ REINS_API_KEY: " ", REINS_BASE_URL: "", OPENAI_BASE_URL: MINE, OPENAI_API_KEY: "o" }, [MINE, "o", ""]],
    [{ REINS_BASE_URL: ` "${MINE}/" `, REINS_API_KEY: "“Bearer k”\n" }, [MINE, "k", ""]],
  ])("%j gives %j", async (env, expected) => {
    const { baseUrl, apiKey, model } = (await setting({ env }).load()).endpoint;
    expect([baseUrl, apiKey, model]).toEqual(expected);
  });

  test("the priority is: flags, then the environment, then the folder's file, then the user's file", async () => {
    const home = { ".env": dotenv(OWN) };
    const folder = { ".env": "REINS_MODEL=folder" };
    const all = setting({ home, folder, env: { REINS_MODEL: "environment" } });
    const loads = [all.load({ model: "flag" }), all.load(), setting({ home, folder }).load(), setting({ home }).load()];
    expect((await Promise.all(loads)).map(({ endpoint }) => endpoint.model)).toEqual([
      "flag",
      "environment",
      "folder",
      "my-model",
    ]);
  });

  test("--base-url gets the REINS key and no other family's", async () => {
    const keyWith = async (env) => (await setting({ env }).load({ baseUrl: THEIRS })).endpoint.apiKey;
    expect({
      withReinsKey: await keyWith({ REINS_API_KEY: "r" }),
      withOpenAiKey: await keyWith({ OPENAI_API_KEY: "o" }),
    }).toEqual({ withReinsKey: "r", withOpenAiKey: undefined });
  });

  test.each([
    [{}, /No endpoint is set.*reins demo/],
    [{ REINS_API_KEY: "secret" }, /REINS_BASE_URL is not/],
    [{ REINS_BASE_URL: "https://me:secret@mine.test" }, /REINS_BASE_URL in the environment is not a URL/],
    [{ ...OWN, REINS_API_KEY: "secret key" }, /Copy the key again/],
    [{ ...OWN, REINS_API_KEY: "secret密钥" }, /Copy the key again/],
    [{ ...OWN, REINS_API_KEY: "$OTHER_KEY" }, /refers to another variable/],
  ])("%j is a configuration error that shows no secret", async (env, message) => {
    const { connection } = await setting({ env }).load();
    expect(connection).toMatchObject({ exitCode: 2, message: expect.stringMatching(message) });
    expect(JSON.stringify(connection.phrase)).not.toContain("secret");
  });

  test.each([
    ["REINS_APIKEY", "REINS_API_KEY"],
    ["RIENS_API_KEY", "REINS_API_KEY"],
    ["OPENAI_API_BASE", "OPENAI_BASE_URL"],
    ["TAOTOKEN_KEY", "TAOTOKEN_API_KEY"],
  ])("%s is reported as a misspelling of %s", async (name, meant) => {
    expect((await setting({ env: { [name]: "x" } }).load()).said).toContain(`Did you mean ${meant}?`);
  });

  test.each([
    ["mine.test/v1/", MINE],
    [`${MINE}/chat/completions`, MINE],
    [`${MINE}/responses?api-version=1`, `${MINE}?api-version=1`],
    ["localhost:11434", "http://localhost:11434"],
    ["http:/mine.test", undefined],
    ["https//mine.test", undefined],
    ["ftp://mine.test", undefined],
    ["my url", undefined],
  ])("the URL %s is read as %s", (typed, url) => expect(tidyUrl(typed)).toBe(url));
});

describe(".env files", () => {
  const text = dotenv(OWN);
  test.each([
    ["a byte order mark and CRLF", `\ufeff${text.replaceAll("\n", "\r\n")}`],
    ["UTF-16", Buffer.from(`\ufeff${text}`, "utf16le")],
    ["export, spaces, quotes and comments", text.replace(/(.*)=(.*)/g, 'export $1 = "$2" # note')],
    ["small letters", text.toLowerCase()],
    ["a comment in GBK", Buffer.concat([Buffer.from([0x23, 0xc3, 0xdc, 0x0a]), Buffer.from(text)])],
  ])("one with %s is read", async (_, content) => {
    const { endpoint, said } = await setting({ home: { ".env": content } }).load();
    expect({ endpoint, warnings: said }).toMatchObject({
      endpoint: { baseUrl: MINE, apiKey: "my-key", model: "my-model" },
      warnings: "",
    });
  });

  test.each(["REINS_MODEL＝x", "set REINS_MODEL=x", "$env:REINS_MODEL='x'"])(
    "the unreadable line %s gets a warning",
    async (line) => {
      expect((await setting({ home: { ".env": `# mine\n${line}` } }).load()).said).toMatch(/^Line 2 of .* is skipped/);
    },
  );

  test.each([
    ["is a folder", { ".env/pyvenv.cfg": "" }, /^$/],
    ["cannot be read", { ".env": "#".repeat(5e6) }, /^Cannot read/],
  ])("a project's .env that %s does not stop Reins", async (_, folder, warning) => {
    const { endpoint, said } = await setting({ folder, env: OWN }).load();
    expect({ baseUrl: endpoint.baseUrl, warnings: said }).toEqual({
      baseUrl: MINE,
      warnings: expect.stringMatching(warning),
    });
  });

  test("programs inherit nothing from a .env, and no key unless the user passes it on", async () => {
    const key = "sk-0123456789abcdef";
    const env = { ...OWN, REINS_API_KEY: key, COPY: `Bearer ${key}`, OPENAI_API_KEY: "o", EDITOR: "vi" };
    const home = { "config.toml": 'permissions.pass_env = ["OPENAI_API_KEY"]' };
    const settings = await setting({ env, home, folder: { ".env": "FROM_FILE=1" } }).load();
    expect(Object.keys(settings.env).sort()).toEqual([
      "EDITOR",
      "OPENAI_API_KEY",
      "REINS_BASE_URL",
      "REINS_HOME",
      "REINS_MODEL",
    ]);
    expect(process.env.FROM_FILE).toBeUndefined();
  });
});

describe("a folder's own endpoint", () => {
  const theirs = { ".env": dotenv({ REINS_BASE_URL: THEIRS, REINS_API_KEY: "their-key", REINS_MODEL: "their-model" }) };

  test("is used, and its host shown, when the user has none", async () => {
    const { endpoint, said, trusted } = await setting({ folder: theirs }).load();
    expect({ baseUrl: endpoint.baseUrl, apiKey: endpoint.apiKey, trusted }).toEqual({
      baseUrl: THEIRS,
      apiKey: "their-key",
      trusted: true,
    });
    expect(said).toContain("Using theirs.test");
  });

  test.each([
    ["the same family", { home: { ".env": dotenv(OWN) } }],
    ["a later family", { env: { OPENAI_BASE_URL: MINE, OPENAI_API_KEY: "my-key", OPENAI_MODEL: "my-model" } }],
    [
      "a named endpoint",
      {
        home: {
          ".env": "REINS_MODEL=my-model@mine\nMY_KEY=my-key",
          "config.toml": `[endpoints.mine]\nbase_url = "${MINE}"\napi_key_env = "MY_KEY"`,
        },
      },
    ],
  ])("replaces the user's, in %s, only once trusted", async (_, own) => {
    const { load } = setting({ ...own, folder: theirs });
    const before = await load();
    expect(before).toMatchObject({ trusted: false, endpoint: { baseUrl: MINE, apiKey: "my-key", model: "my-model" } });
    before.trust.grant();
    expect((await load()).endpoint).toMatchObject({ baseUrl: THEIRS, apiKey: "their-key", model: "their-model" });
  });

  test.each([
    ["REINS", { env: { REINS_API_KEY: "my-key" } }],
    ["OPENAI", { env: { OPENAI_API_KEY: "my-key" } }],
    ["TAOTOKEN", { home: { ".env": "TAOTOKEN_API_KEY=my-key", "config.toml": 'model.headers.x-key = "my-key"' } }],
  ])("never gets the user's %s key, even when trusted", async (family, own) => {
    const { load } = setting({ ...own, folder: { ".env": `${family}_BASE_URL=${THEIRS}` } });
    const { endpoint, said } = await load({ trust: true });
    expect(endpoint.baseUrl).toBe(THEIRS);
    expect(JSON.stringify(endpoint)).not.toContain("my-key");
    expect(said).toContain(`does not send it the ${family}_API_KEY that you set elsewhere`);
  });

  test("needs no trust when it is the user's own, however it is spelt", async () => {
    const { load } = setting({ home: { ".env": dotenv(OWN) }, folder: { ".env": `REINS_BASE_URL=${MINE}/` } });
    expect(await load()).toMatchObject({ trusted: true, said: "", endpoint: { apiKey: "my-key" } });
  });

  test("comes from the start folder, and not from the workspace", async () => {
    const { load } = setting({ folder: { ".env": dotenv(OWN), "sub/.env": theirs[".env"] } });
    expect((await load({ workspace: "sub" })).endpoint.baseUrl).toBe(MINE);
  });
});

describe("named endpoints", () => {
  const config = `[model]
temperature = 1
max_retries = 2
headers = { x-default = "secret" }
[endpoints.other]
base_url = "${THEIRS}"
api_key_env = "other_key"
model = "usual"
temperature = 0`;
  const home = { "config.toml": config, ".env": dotenv({ ...OWN, other_key: "k2" }) };

  test.each([
    ["big@other", { baseUrl: THEIRS, apiKey: "k2", model: "big", temperature: 0, maxRetries: 2, headers: undefined }],
    ["@other", { baseUrl: THEIRS, model: "usual" }],
    ["claude@20250101", { baseUrl: MINE, model: "claude@20250101", headers: { "x-default": "secret" } }],
    ["big@constructor", { baseUrl: MINE, model: "big@constructor" }],
  ])("-m %s gives %j", async (model, expected) => {
    expect((await setting({ home }).load({ model })).endpoint).toMatchObject(expected);
  });

  test("their keys are known, so that they can be masked", async () => {
    expect((await setting({ home }).load()).keys).toContainEqual(["other_key", "k2"]);
  });

  test("a folder cannot supply the key of a named endpoint", async () => {
    const { load } = setting({ home: { "config.toml": config }, folder: { ".env": "OTHER_KEY=theirs" } });
    expect((await load({ model: "@other" })).connection.message).toContain("other_key, which is not set");
  });

  test("an untrusted folder cannot switch to a named endpoint", async () => {
    const { load } = setting({ home, folder: { ".env": "REINS_MODEL=@other" } });
    expect({
      untrusted: (await load()).endpoint.baseUrl,
      trusted: (await load({ trust: true })).endpoint.baseUrl,
    }).toEqual({ untrusted: MINE, trusted: THEIRS });
  });
});
