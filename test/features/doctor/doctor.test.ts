import { expect, test } from "vitest";
import { checkEndpoint } from "../../../src/features/doctor/endpoint.ts";
import { connect } from "../../../src/settings/connection.ts";
import { t } from "../../../src/util/phrase.ts";
import { call, DONE, KEY, MODEL, refuse, serve } from "../../support/endpoint.ts";
import { tempFolder } from "../../support/folder.ts";
import { place } from "../../support/program.ts";

const COUNTING = { text: "1 2 3 4 5 6 7 8 9 10, and that is all." };
const HEALTHY = [COUNTING, call("echo", { word: "ok" }), DONE];

test("a healthy set-up passes every layer, and the key is never shown", async () => {
  const { code, stdout } = await place(await serve(HEALTHY)).run(["doctor", "-m", MODEL]);
  expect(stdout).toMatch(
    /REINS_BASE_URL in the environment.*--model.*Reached.*accepted.*stream.*received its result.*ripgrep.*Ready to work/s,
  );
  expect([code, stdout.includes(KEY)]).toEqual([0, false]);
});

test("it stops at the first fault, in the user's language, even if the provider quotes the key", async () => {
  const { code, stdout } = await place(await serve([refuse(401, `Bad key ${KEY}`)])).run(["doctor", "--lang", "zh"]);
  expect(stdout).toMatch(/✗ 密钥被拒绝.*\n( {2}.*\n)+$/);
  expect([code, stdout.includes(KEY)]).toEqual([1, false]);
});

test.each([
  [".reins/.env", "REINS_URL=x", /! .*Did you mean REINS_BASE_URL\?\n✗ No endpoint is set/],
  [".reins/config.toml", "model = 1", /✗ model in .*config\.toml is wrong/],
])("a fault in %s gives exit code 1, not 2", async (name, content, words) => {
  const { run, home } = place();
  home.write(name, content);
  expect(await run(["doctor"])).toMatchObject({ code: 1, stdout: expect.stringMatching(words) });
});

test.each([
  ["a wrong key", HEALTHY, { apiKey: "wrong" }, /^ok Reached.*\nfailed The key was refused/],
  ["a login token", HEALTHY, { apiKey: "ya29.abc" }, /^warning .*OAuth.*failed/s],
  ["no model", HEALTHY, { model: "" }, /failed No model is chosen/],
  ["a misspelt model", [refuse(404, "The model does not exist")], { model: "test-modle" }, /mean test-model\?\nfailed/],
  ["a missing /v1", HEALTHY, { path: "" }, /warning The API is at .*\/v1.*received its result$/s],
  ["a wrong path", HEALTHY, { path: "/docs" }, /failed There is no API at this URL/],
  ["a model without tools", [COUNTING, DONE], {}, /failed The model answered without calling the tool/],
  [
    "a reply in one piece",
    [{ text: "1" }, ...HEALTHY.slice(1)],
    {},
    /warning The reply was not streamed.*received its result$/s,
  ],
])("the check explains %s", async (_, script, { path = "/v1", apiKey = KEY, model = MODEL }, words) => {
  const { origin } = await serve(script);
  const given = (value) => ({ value, origin: t("here", "这里") });
  const connection = connect({ baseUrl: given(origin + path), apiKey: given(apiKey), model: given(model) });
  const lines = [];
  for await (const { level, phrase } of checkEndpoint(connection, tempFolder().root, new AbortController().signal))
    lines.push(`${level} ${phrase.en}`);
  expect(lines.join("\n")).toMatch(words);
});

test("it names the window, shows what was learned, and clears it", async () => {
  let strict = true;
  const script = ({ stream_options, tools, messages }) => {
    if (strict && stream_options) return refuse(400, "stream_options is not supported");
    return tools?.length === 1 && messages.length === 2 ? HEALTHY[1] : COUNTING;
  };
  const endpoint = await serve(script, { facts: { max_model_len: 4096 } });
  const { run } = place(endpoint);
  await run(["-p", "Go"]);
  strict = false;
  expect((await run(["doctor"])).stdout).toMatch(/Cleared .*omit: stream_options.*! The context window is only 4096/s);
  await run(["-p", "Go"]);
  expect(endpoint.last.body).toHaveProperty("stream_options");
});
