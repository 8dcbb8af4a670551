import { expect, test } from "vitest";
import { Secrets } from "../../src/host/secrets.ts";
import { tempFolder } from "../support/folder.ts";

const RANDOM = "q7Zx2Lp9Vb4Nw8Rt3Ky6";

function secretsOf(files) {
  const folder = tempFolder(files);
  const secrets = new Secrets(folder.root);
  secrets.discover();
  return { folder, secrets };
}

test.each([
  [`A=${RANDOM}`, RANDOM, "A"],
  [`export A="${RANDOM}" # mine\r\n`, RANDOM, "A"],
  [`# OLD=${RANDOM}`, RANDOM, "OLD"],
  [`A=${RANDOM}\nA=other`, RANDOM, "A"],
  ["A=9f86d081884c7d659a2feaa0c55ad015", "9f86d081884c7d659a2feaa0c55ad015", "A"],
  ["A=123e4567-e89b-12d3-a456-426614174000", "123e4567-e89b-12d3-a456-426614174000", "A"],
  ["DB_PASSWORD=summer$&time2024", "summer$&time2024", "DB_PASSWORD"],
  ["CLOUD_SECRET=hTbqzXWpd/R4KQ/mVcLsuPPEW", "hTbqzXWpd/R4KQ/mVcLsuPPEW", "CLOUD_SECRET"],
  ["TOKEN=kqWzr-bTmx_pLvd-hRsn", "kqWzr-bTmx_pLvd-hRsn", "TOKEN"],
  ["DB=postgres://app:horse4battery@db/shop", "horse4battery", "DB"],
  [`HOOK=https://example.com/hooks/${RANDOM}`, RANDOM, "HOOK"],
  [`PEM="-----BEGIN KEY-----\n${RANDOM}\n-----END KEY-----"`, RANDOM, "PEM"],
])("the secret in %j is masked", (env, secret, name) => {
  const { secrets } = secretsOf({ ".env": env });
  expect(secrets.mask(`<${secret}> <${secret}>`)).toBe(`<[masked:${name}]> <[masked:${name}]>`);
});

test.each([
  "DB_PASSWORD=postgres",
  "DB=postgres://postgres:postgres@localhost:5432/shop_development",
  "MODEL=claude-3-5-sonnet-20241022",
  "TOKENIZER=bert-base-uncased-v2",
  "KEY_FILE=certs/server-2024.pem",
  "SECRET_DIR=/run/secrets/app2",
  "HANDLER=AbstractSingletonProxyFactoryBean",
  "MAX_TOKENS=100000000000000",
])("%s is left readable", (env) => {
  expect(secretsOf({ ".env": env }).secrets.mask(env)).toBe(env);
});

test.each([
  [".env.local", true],
  ["apps/web/.env", true],
  [".env.example", false],
  ["node_modules/x/.env", false],
  ["notes.txt", false],
])("whether %s holds secrets: %s", (name, holds) => {
  expect(secretsOf({ [name]: `A=${RANDOM}` }).secrets.mask(RANDOM) !== RANDOM).toBe(holds);
});

test("a file that turns up later is read, and read again when it changes", () => {
  const { folder, secrets } = secretsOf({});
  secrets.consider(folder.write("a/b/c/d/.env", `A=${RANDOM}1`));
  expect(secrets.mask(`${RANDOM}1`)).toBe("[masked:A]");
  folder.write("a/b/c/d/.env", `B=${RANDOM}2`);
  expect(secrets.mask(`${RANDOM}1 ${RANDOM}2`)).toBe("[masked:A] [masked:B]");
});

test("a key is masked whole even if it holds another, and a placeholder is not", () => {
  const { secrets } = secretsOf({ ".env": `A=${RANDOM}` });
  secrets.addKey("API_KEY", `sk-${RANDOM}-end`);
  secrets.addKey("LOCAL_KEY", "ollama");
  expect(secrets.mask(`ollama sk-${RANDOM}-end`)).toBe("ollama [masked:API_KEY]");
});

test("a mask from an earlier run is known before anything was masked", () => {
  const { secrets } = secretsOf({ ".env": `A=${RANDOM}` });
  expect(["A=[masked:A]", "[masked:EXAMPLE]"].map((text) => secrets.holdsMask(text))).toEqual([true, false]);
});

test.each([
  ["GITHUB_TOKEN", "made-up-7f3a91c2e8d04b56", "[masked:GITHUB_TOKEN]"],
  ["AWS_SECRET_ACCESS_KEY", "wJ4lrXUtn3EMI/K7MDE9G/bPxR5iCYMADE1UP", "[masked:AWS_SECRET_ACCESS_KEY]"],
  ["DATABASE_URL", "postgres://app:Zq81xw0L@db/app", "postgres://app:[masked:DATABASE_URL]@db/app"],
  ["HTTPS_PROXY", "http://ada:sunshine@proxy:8080", "http://[masked:HTTPS_PROXY]proxy:8080"],
  ["TEST_DB", "postgres://postgres:postgres@db/app"],
  ["GIT_COMMIT", "7f3a91c2e8d04b567f3a91c2e8d04b567f3a91c2"],
  ["PWD", "/home/ada/7f3a91c2e8d04b56"],
  ["TOKENIZERS_PARALLELISM", "false"],
])("in the environment, %s=%s is shown as %s", (name, value, shown = value) => {
  const secrets = new Secrets("/none");
  secrets.addEnvironment({ [name]: value });
  expect(secrets.mask(value)).toBe(shown);
});
