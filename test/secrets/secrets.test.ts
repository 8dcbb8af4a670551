import { generateKeyPairSync } from "node:crypto";
import fc from "fast-check";
import { expect, test } from "vitest";
import { Dictionary } from "../../src/secrets/dictionary.ts";
import { Secrets } from "../../src/secrets/secrets.ts";
import { tempFolder } from "../support/folder.ts";

const RANDOM = "q7Zx2Lp9Vb4Nw8Rt3Ky6";

async function secretsOf(files = {}, workspace = ".") {
  const folder = tempFolder(files);
  const options = { reinsHome: "", isForbidden: () => false, listed() {}, warn() {} };
  const secrets = new Secrets({ ...options, roots: () => [folder.path(workspace)] });
  await secrets.search();
  return { folder, secrets };
}

test.each([
  [`A=${RANDOM}`, RANDOM, "A"],
  [`export A="${RANDOM}" # mine\r\n`, RANDOM, "A"],
  [`\ufeffA = ${RANDOM}`, RANDOM, "A"],
  [`# OLD=${RANDOM}`, RANDOM, "OLD"],
  [`A=${RANDOM}\nA=other`, RANDOM, "A"],
  ["A=9f86d081884c7d659a2feaa0c55ad015", "9f86d081884c7d659a2feaa0c55ad015", "A"],
  ["A=123e4567-e89b-12d3-a456-426614174000", "123e4567-e89b-12d3-a456-426614174000", "A"],
  ["DB_PASSWORD=summer$&time2024", "summer$&time2024", "DB_PASSWORD"],
  ["DB_PASSWORD=Winter2026!", "Winter2026!", "DB_PASSWORD"],
  ["DB_PASSWORD=hunter2", "hunter2", "DB_PASSWORD"],
  ["PGPASSWORD=blue#whale77", "blue#whale77", "PGPASSWORD"],
  ["SMTP_PASS=correct-horse-battery", "correct-horse-battery", "SMTP_PASS"],
  ['PASSPHRASE="the owl flies at noon"', "the owl flies at noon", "PASSPHRASE"],
  ["SECRET_KEY_BASE=/Kq+aZ/mmPzzQe", "/Kq+aZ/mmPzzQe", "SECRET_KEY_BASE"],
  ["DB_PASSWORD=我的密码是这个", "我的密码是这个", "DB_PASSWORD"],
  ["CLOUD_SECRET=hTbqzXWpd/R4KQ/mVcLsuPPEW", "hTbqzXWpd/R4KQ/mVcLsuPPEW", "CLOUD_SECRET"],
  ["TOKEN=kqWzr-bTmx_pLvd-hRsn", "kqWzr-bTmx_pLvd-hRsn", "TOKEN"],
  ["DB=postgres://app:horse4battery@db/shop", "horse4battery", "DB"],
  ["DB=postgres://app:horse%40battery@db/shop", "horse@battery", "DB"],
  ['DB="Server=db;Password=horse-battery;"', "horse-battery", "Password"],
  [`HOOK=https://example.com/hooks/${RANDOM}`, RANDOM, "HOOK"],
  [`PEM="-----BEGIN KEY-----\n${RANDOM}\n-----END KEY-----"`, RANDOM, "PEM"],
])("the secret in %j is masked wherever it appears", async (env, secret, name) => {
  const { secrets } = await secretsOf({ ".env": env });
  expect(secrets.mask(`<${secret}> <${secret}>`)).toBe(`<[masked:${name}]> <[masked:${name}]>`);
});

test.each([
  ["config/secrets.yml", "production:\n  mail: Winter-is-2026 # ours\n"],
  ["secrets.yaml", "api_tokens:\n  - Winter-is-2026\n"],
  ["secrets.json", '{\n  "tokens": [\n    "Winter-is-2026",\n    "b"\n  ]\n}'],
  ["secrets.toml", 'passwords = ["a", "Winter-is-2026"]'],
  ["config/database.yml", "production:\n  password: Winter-is-2026\n"],
  ["config/database.yml", "production:\r  password: Winter-is-2026\r"],
  ["src/main/resources/application-prod.properties", "spring.datasource.password=Winter-is-2026"],
  ["app/local_settings.py", 'DB_PASSWORD = "Winter-is-2026"'],
  ["wp-config.php", "define( 'DB_PASSWORD', 'Winter-is-2026' );"],
  ["credentials.json", '{"user":"ada","password":"Winter-is-2026"}'],
  ["terraform.tfvars", 'db_password = "Winter-is-2026"'],
  ["secrets/db_password.txt", "Winter-is-2026\r\n"],
  ["deploy/secrets/smtp", "Winter-is-2026"],
  [".dev.vars", "API_TOKEN=Winter-is-2026"],
  ["a/.b/c/d/e/Prod.ENV", "API_TOKEN=Winter-is-2026"],
  [".netrc", "machine a login b password Winter-is-2026"],
  [".pgpass", "db:5432:*:ada:Winter-is-2026"],
  [".npmrc", "//registry.example.invalid/:_authToken=Winter-is-2026"],
  [".m2/settings.xml", "<server><password>Winter-is-2026</password></server>"],
  [".git/config", '[remote "origin"]\n\turl = https://ada:Winter-is-2026@git.example.invalid/a.git'],
])("the password in %s is masked", async (name, content) => {
  const { secrets } = await secretsOf({ [name]: content });
  expect(secrets.mask("it is Winter-is-2026.")).toMatch(/^it is \[masked:\S+\]\.$/);
});

test.each([
  "MODEL=claude-3-5-sonnet-20241022",
  "TOKENIZER=bert-base-uncased-v2",
  "KEY_FILE=certs/server-2024.pem",
  "SECRET_DIR=/run/secrets/app2",
  "HANDLER=AbstractSingletonProxyFactoryBean",
  "MAX_TOKENS=100000000000000",
  "TOKEN_TTL=3600",
  "AUTH_USER_MODEL=accounts.User",
  "PASSWORD_HASHER=argon2id",
  "PASSWORD_PROMPT=Repeat for confirmation",
  "TOKEN_ENV_VAR=CLICK_TOKEN",
  "USE_AUTH=true",
  "DB_PASSWORD=$OTHER_PASSWORD",
])("%s is left readable", async (env) => {
  expect((await secretsOf({ ".env": env })).secrets.mask(env)).toBe(env);
});

test.each([
  ["DB_PASSWORD=postgres", true],
  ["./.env:3:export DB_PASSWORD='postgres'", true],
  ['{"dbPassword": "postgres"}', true],
  ["[DB_PASSWORD] => postgres", true],
  ["postgres://app:postgres@db/shop", true],
  ['const driver = require("postgres");', false],
  ["DB_USER=postgres", false],
  ["DB_PASSWORD = postgres.defaults", false],
  ["image: postgres:16", false],
])("whether a password that is a common word is masked in %j: %s", async (text, isMasked) => {
  const { secrets } = await secretsOf({ ".env": "DB_PASSWORD=postgres" });
  expect(secrets.mask(text).split("[masked:DB_PASSWORD]")).toHaveLength(isMasked ? 2 : 1);
});

test.each([
  [{ ".env": "JWT_SECRET=my-dev-secret" }, "my-dev-secret"],
  [{ ".env": "AUTH_FLAVOUR=shop.auth.Simple" }, "shop.auth.Simple"],
  [{ ".env": "DB_USER=shop_web\nDB_PASSWORD=shop_web" }, "shop_web"],
  [{ ".env": "DB_PASSWORD=shop-2024", ".env.example": "DB_PASSWORD=shop-2024" }, "shop-2024"],
])("a stock value in %j is masked beside its key, and not in code", async (files, value) => {
  const { secrets } = await secretsOf(files);
  expect({ code: secrets.mask(`connect("${value}")`), last: secrets.mask(files[".env"]).split("=").at(-1) }).toEqual({
    code: `connect("${value}")`,
    last: expect.stringContaining("[masked:"),
  });
});

test.each([
  [".env.local", true],
  ["apps/web/.env", true],
  [".env.example", false],
  ["example.env", false],
  ["src/app.env.ts", false],
  ["src/secrets/store.ts", false],
  ["node_modules/x/.env", false],
  ["notes.txt", false],
])("whether %s holds secrets: %s", async (name, holds) => {
  expect((await secretsOf({ [name]: `A=${RANDOM}` })).secrets.mask(RANDOM) !== RANDOM).toBe(holds);
});

test("the search covers the whole repository from one of its folders", async () => {
  const { secrets } = await secretsOf({ ".git/HEAD": "", "api/.env": `A=${RANDOM}`, "web/a": "" }, "web");
  expect(secrets.mask(RANDOM)).toBe("[masked:A]");
});

test("a file that turns up later is read, and read again when it changes", async () => {
  const { folder, secrets } = await secretsOf({ "a/b/c/d/old": "" });
  folder.write("a/b/c/d/.env", `A=${RANDOM}1`);
  await secrets.search();
  folder.write("a/b/c/d/.env", `B=${RANDOM}2`);
  await secrets.search();
  expect(secrets.mask(`${RANDOM}1 ${RANDOM}2`)).toBe("[masked:A] [masked:B]");
});

test("a key is masked whole even if it holds another, and a placeholder is not", async () => {
  const { secrets } = await secretsOf({ ".env": `A=${RANDOM}` });
  secrets.addKey("API_KEY", `sk-${RANDOM}-end`);
  secrets.addKey("LOCAL_KEY", "ollama");
  expect(secrets.mask(`ollama sk-${RANDOM}-end`)).toBe("ollama [masked:API_KEY]");
});

test("the start of a secret is masked where its line was cut", async () => {
  const { secrets } = await secretsOf({ ".env": `A=${RANDOM}` });
  expect(secrets.mask(`a ${RANDOM.slice(0, 14)}…\nb ${RANDOM.slice(0, 12)}`)).toBe("a [masked:A]…\nb [masked:A]");
});

test.each([
  [`assert '${RANDOM.slice(0, 7)}...${RANDOM.slice(-8)}' == 'x'`, "assert '[masked:A]...[masked:A]' == 'x'"],
  ["assert 'correct horse battery ...", "assert '[masked:PASS]..."],
  ['{"a": "\\u5bc6\\u7801Qiu2026"}', '{"a": "[masked:CN_PASS]"}'],
  ["Checking that all is correct...", "Checking that all is correct..."],
])("a secret that a program has shortened or escaped, %s, is shown as %s", async (text, shown) => {
  const { secrets } = await secretsOf({
    ".env": `A=${RANDOM}\nPASS="correct horse battery staple"\nCN_PASS=密码Qiu2026`,
  });
  expect(secrets.mask(text)).toBe(shown);
});

test.each([
  [
    "git log -p",
    "--- a/app.ts\n+++ b/app.ts\n@@ -1 +1 @@\n+PASS=shown-1\n--- a/eu/.env\n+++ /dev/null\n@@ -1 +0,0 @@\n-PASS=Old-2023!",
  ],
  ["git grep -n PASS HEAD~3", "HEAD~3:app.ts:1:PASS=shown-1\nHEAD~3:eu/.env:1:PASS=Old-2023!"],
  ["git show HEAD~3:eu/.env", "USER=shown-1\nPASS=Old-2023!"],
])("a password that only git's history holds is masked in the output of %s", async (line, output) => {
  const { secrets } = await secretsOf();
  secrets.learnFromHistory(line, output);
  expect(secrets.mask(output)).toBe(output.replace("Old-2023!", "[masked:PASS]"));
});

test("code and stock values in a framework's settings stay readable", async () => {
  const files = { "settings.py": 'SECRET_KEY = read_secret("app")', "compose.yml": "POSTGRES_PASSWORD: postgres" };
  const { secrets } = await secretsOf(files);
  expect(Object.values(files).map((text) => secrets.mask(text))).toEqual(Object.values(files));
});

test("a mask from an earlier run is known before anything was masked", async () => {
  const { secrets } = await secretsOf({ ".env": `A=${RANDOM}` });
  expect(["A=[masked:A]", "[masked:EXAMPLE]"].map((text) => secrets.holdsMask(text))).toEqual([true, false]);
});

test.each([
  ["GITHUB_TOKEN", "made-up-7f3a91c2e8d04b56", "[masked:GITHUB_TOKEN]"],
  ["AWS_SECRET_ACCESS_KEY", "wJ4lrXUtn3EMI/K7MDE9G/bPxR5iCYMADE1UP", "[masked:AWS_SECRET_ACCESS_KEY]"],
  ["DATABASE_URL", "postgres://app:Zq81xw0L@db/app", "postgres://app:[masked:DATABASE_URL]@db/app"],
  ["HTTPS_PROXY", "http://ada:sunshine@proxy:8080", "http://ada:[masked:HTTPS_PROXY]@proxy:8080"],
  ["GIT_COMMIT", "7f3a91c2e8d04b567f3a91c2e8d04b567f3a91c2"],
  ["PWD", "/home/ada/7f3a91c2e8d04b56"],
  ["SSH_AUTH_SOCK", "/tmp/ssh-XXq7Zx2Lp9Vb4N/agent.1"],
  ["TOKENIZERS_PARALLELISM", "false"],
])("in the environment, %s=%s is shown as %s", async (name, value, shown = value) => {
  const { secrets } = await secretsOf();
  secrets.addEnvironment({ [name]: value });
  expect(secrets.mask(value)).toBe(shown);
});

const filler = (length) => RANDOM.repeat(9).slice(0, length);

test.each([
  `ghp_${filler(36)}`,
  `glpat-${filler(20)}`,
  `xoxb-123456789012-${filler(24)}`,
  `npm_${filler(36)}`,
  `sk-ant-api03-${filler(93)}AA`,
  `sk-${filler(48)}`,
  `sk_live_${filler(24)}`,
  `AIza${filler(35)}`,
  `AKIA${filler(16).toUpperCase()}`,
])("the token %s is masked by its shape", async (token) => {
  for (const [before, after] of [
    ["", ""],
    ["密钥", "。"],
    ['"a\\n', '"'],
    ["# secretlint-disable\nkey=", ""],
  ]) {
    const { secrets } = await secretsOf();
    expect(secrets.mask(before + token + after).replace(/\[masked:\w+\]/, "*")).toBe(`${before}*${after}`);
  }
});

test.each([
  ["https://ada:sunshine@git.corp.net/a", "sunshine"],
  ["redis://:Winter2026!@cache:6379", "Winter2026!"],
  [`https://${RANDOM}@example.com`, RANDOM],
])("the login in %s is masked", async (url, secret) => {
  expect((await secretsOf()).secrets.mask(url)).toBe(url.replace(secret, "[masked:URL_PASSWORD]"));
});

test.each([
  "http://user:pass@example.com",
  "postgres://postgres:postgres@localhost/test",
  "f'redis://:{password}@{host}'",
  "https://git:$GITHUB_TOKEN@github.com",
  `ghp_${"x".repeat(36)}`,
  'if (line === "-----BEGIN RSA PRIVATE KEY-----") return AbstractSingletonProxyFactoryBean;',
  `"integrity": "sha512-${filler(86)}=="`,
])("%s is ordinary code", async (code) => {
  expect((await secretsOf()).secrets.mask(code)).toBe(code);
});

const { privateKey, publicKey } = generateKeyPairSync("rsa", { modulusLength: 1024 });
const PEM = privateKey.export({ type: "pkcs8", format: "pem" });
const LINES = PEM.trim().split("\n");

test.each([
  ["whole", PEM],
  ["with line numbers", LINES.map((line, i) => `${i + 1}\t${line}`).join("\r\n")],
  ["in JSON", JSON.stringify({ key: PEM })],
  ["its start", LINES.slice(0, 4).join("\n")],
  ["its middle", LINES.slice(4, 8).join("\n")],
  ["its end", LINES.slice(-4).join("\n")],
])("a private key is masked: %s", async (_, text) => {
  const masked = (await secretsOf()).secrets.mask(text);
  expect(LINES.slice(1, -2).filter((line) => masked.includes(line))).toEqual([]);
});

test("a public key stays readable, also in a .pem file", async () => {
  const text = publicKey.export({ type: "spki", format: "pem" });
  expect((await secretsOf({ "site.pem": text })).secrets.mask(text)).toBe(text);
});

test("a token that the model has made up is not masked", async () => {
  const { secrets } = await secretsOf();
  secrets.noteModelText(`ghp_${filler(36)}`);
  expect(secrets.mask(`ghp_${filler(36)}`)).toBe(`ghp_${filler(36)}`);
});

test("the dictionary finds the longest entry at each position", () => {
  const word = fc.stringMatching(/^[ab]{2,7}$/);
  fc.assert(
    fc.property(fc.array(word), fc.stringMatching(/^[abc]{0,30}$/), (words, text) => {
      const dictionary = new Dictionary(2);
      for (const each of words) dictionary.set(each, each);
      for (let at = 0; at < text.length; at++) {
        const [longest] = words.filter((each) => text.startsWith(each, at)).sort((a, b) => b.length - a.length);
        expect(dictionary.lookUp(text, at).value).toBe(longest);
        if (longest) expect(dictionary.findCandidate(text, at)).toBe(at);
      }
    }),
  );
});
