import { statSync } from "node:fs";
import { expect, test } from "vitest";
import { saveEndpoint } from "../../src/settings/save-endpoint.ts";
import { tempFolder } from "../support/folder.ts";
import { MINE, setting, THEIRS } from "./support.ts";

test.each(["sk-plain", "a#b$c=d\\n", "it's#odd", undefined])(
  "the key %s is read back as it was saved",
  async (apiKey) => {
    const { home, load } = setting({ home: { ".env": "REINS_API_KEY=old" } });
    const endpoint = { baseUrl: `${MINE}?version=1`, apiKey, model: "org/model:7b" };
    saveEndpoint(home.root, endpoint);
    expect(await load()).toMatchObject({ endpoint, said: "" });
  },
);

test("other lines stay, and the replaced ones become comments", () => {
  const home = tempFolder({ ".env": `OTHER=1\nexport REINS_API_KEY=old\nREINS_BASE_URL=${THEIRS}` });
  saveEndpoint(home.root, { baseUrl: MINE, apiKey: "new", model: "m" });
  expect(home.text(".env")).toContain(
    `OTHER=1\n# export REINS_API_KEY=old\n# REINS_BASE_URL=${THEIRS}\nREINS_BASE_URL=`,
  );
});

test("only the user can read the file and a new home", () => {
  const home = tempFolder().path("new");
  const file = saveEndpoint(home, { baseUrl: MINE, model: "m" });
  expect([file, home].map((path) => statSync(path).mode & 0o777)).toEqual([0o600, 0o700]);
});

test("an endpoint that was given by its Messages URL keeps that API", async () => {
  const { home, load } = setting({ home: { ".env": `REINS_BASE_URL=${MINE}/messages?v=1\nREINS_MODEL=m` } });
  saveEndpoint(home.root, (await load()).endpoint);
  expect((await load()).endpoint).toMatchObject({ baseUrl: `${MINE}?v=1`, api: "messages" });
});
