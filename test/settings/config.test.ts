import { expect, test } from "vitest";
import { MINE, setting, THEIRS } from "./support.ts";

const withConfig = (toml) => setting({ home: { "config.toml": toml }, env: { REINS_BASE_URL: MINE } });

test("with no config file, the defaults apply", async () => {
  expect(await setting({ env: { REINS_BASE_URL: MINE } }).load()).toMatchObject({
    mode: "ask",
    maxSteps: 100,
    said: "",
    endpoint: { idleTimeoutMs: undefined, maxRetries: 6 },
  });
});

test("the user's file, the project's and --config merge in that order", async () => {
  const { load } = setting({
    home: {
      "config.toml":
        'context = { max_tokens = 1000, keep_recent_messages = 1, compact_threshold = 0.1 }\npermissions.deny = ["a"]',
    },
    folder: {
      ".reins/config.toml": 'context = { max_tokens = 2000, keep_recent_messages = 2 }\npermissions.deny = ["b"]',
      "more.toml": "context.max_tokens = 3000",
    },
  });
  expect(await load({ config: "more.toml", trust: true })).toMatchObject({
    config: { context: { max_tokens: 3000, keep_recent_messages: 2, compact_threshold: 0.1 } },
    deny: ["a", "b"],
  });
  expect((await load()).config.context.max_tokens).toBe(1000);
});

test("paths are relative to the Reins home in the user's file, and to the start folder in other files", async () => {
  const toml = "context.system.role_file = 'prompts\\role.md'";
  const { load } = setting({
    home: { "config.toml": toml, "prompts/role.md": "\ufeffFrom\r\nhome" },
    folder: { "deep/more.toml": toml, "prompts/role.md": "From the folder" },
  });
  expect((await load()).role).toBe("From\nhome");
  expect((await load({ config: "deep/more.toml", workspace: "elsewhere" })).role).toBe("From the folder");
});

test("the settings under [model] reach the endpoint, from a file as Windows saves it", async () => {
  const toml = `\ufeff[model]
api = "responses"
idle_timeout_s = 1.5
reasoning_effort = "low"
max_output_tokens = 9
body = { top_k = 3 }`.replaceAll("\n", "\r\n");
  expect((await withConfig(Buffer.from(toml, "utf16le")).load()).endpoint).toMatchObject({
    api: "responses",
    idleTimeoutMs: 1500,
    reasoningEffort: "low",
    maxOutputTokens: 9,
    body: { top_k: 3 },
  });
});

test.each([
  ["[context]\nmax_token = 1", /context\.max_token is unknown.*mean context\.max_tokens\?/],
  ["max_tokens = 5000", /mean context\.max_tokens\?/],
  ["[contxet]", /mean context\?/],
  [`[endpoints.a]\nbase_url = "${THEIRS}"\nmodle = "x"`, /mean endpoints\.a\.model\?/],
  ["[model]\napi_key = 'secret'", /model\.api_key is unknown.*go in \.env/],
  ["colour = true", /colour is unknown and has no effect\.$/],
])("the unknown key in %j gets a warning", async (toml, warning) => {
  expect((await withConfig(toml).load()).said).toMatch(warning);
});

test.each([
  ['[context]\nmax_tokens = "many"', /^context\.max_tokens in .*config\.toml is wrong/],
  ["[context]\ncompact_threshold = 75", /^context\.compact_threshold in/],
  ["[model]\nidle_timeout_s = nan", /^model\.idle_timeout_s in/],
  ['[context.compact]\nstrategy = "forget"', /^context\.compact\.strategy in.*truncate/],
  ['[permissions]\nmode = "full"', /^permissions\.mode in/],
  ['[endpoints.a]\nmodel = "x"', /^endpoints\.a\.base_url in/],
  ['model = "big"', /^model in/],
  ["\n[model]\napi = “chat”", /config\.toml, line 3/],
  [Buffer.from([0x23, 0xc3, 0xdc]), /not UTF-8/],
  ['context.system.role_file = "gone.md"', /no file .*gone\.md.*role_file/],
  ['context.system.tools_file = "gone.json"', /no file .*gone\.json.*tools_file/],
  ['permissions.allow = ["npm *"]', /"npm \*" is not a rule/],
])("%j is a configuration error", async (toml, message) => {
  await expect(withConfig(toml).load()).rejects.toMatchObject({ exitCode: 2, message: expect.stringMatching(message) });
});

test.each([
  [{ config: "gone.toml" }, /no file .*gone\.toml/],
  [{ mode: "yolo" }, /plan, review, ask, auto, full/],
  [{ allow: ["a && b"] }, /is not a rule/],
  [{ workspace: "file" }, /Cannot work in/],
])("the option %j is a configuration error", async (options, message) => {
  const loading = setting({ folder: { file: "" } }).load(options);
  await expect(loading).rejects.toMatchObject({ exitCode: 2, message: expect.stringMatching(message) });
});

test("even a trusted project cannot relax any permission, and each attempt gets a warning", async () => {
  const toml = `permissions = { mode = "auto", allow = ["curl"], pass_env = ["REINS_API_KEY"] }
model.headers.x = "y"
undo.max_size_mb = 16
endpoints.a.base_url = "${THEIRS}"`;
  const { load } = setting({
    folder: { ".reins/config.toml": toml },
    env: { REINS_API_KEY: "k", REINS_BASE_URL: MINE },
  });
  const { mode, allow, env, config, endpoint, said } = await load({ trust: true });
  expect({ mode, allow }).toEqual({ mode: "ask", allow: [] });
  expect(env.REINS_API_KEY ?? config.endpoints ?? config.undo ?? endpoint.headers).toBeUndefined();
  expect(said.match(/is ignored/g)).toHaveLength(6);
});

test("a project can choose a stricter mode, and the flag overrides it", async () => {
  const { load } = setting({ folder: { ".reins/config.toml": 'permissions.mode = "plan"' } });
  expect({
    byProject: (await load({ trust: true })).mode,
    byFlag: (await load({ trust: true, mode: "Full" })).mode,
  }).toEqual({ byProject: "plan", byFlag: "full" });
});

test("a command of several lines is the same in a file saved with CRLF", async () => {
  const toml = '[[hooks]]\non = "after_tool"\ncommand = """\nnpm run format\nnpm test"""\n';
  const { config } = await withConfig(toml.replaceAll("\n", "\r\n")).load();
  expect(config.hooks).toMatchObject([{ command: "npm run format\nnpm test" }]);
});
