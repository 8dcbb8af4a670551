import { rmSync, symlinkSync } from "node:fs";
import { expect, test } from "vitest";
import { loadSettings } from "../../src/settings/settings.ts";
import { tempFolder } from "../support/folder.ts";
import { MINE, setting, THEIRS } from "./support.ts";

const BROUGHT = {
  ".reins/config.toml": 'context.system.role_file = "role.md"',
  ".reins/tools/a.mjs": "",
  ".mcp.json": '{ "mcpServers": { "a": { "command": "node", "args": ["server.js"] } } }',
  ".env": `REINS_BASE_URL=${THEIRS}`,
  "role.md": "Their role",
};
const project = () => setting({ home: { ".env": `REINS_BASE_URL=${MINE}` }, folder: BROUGHT });

async function trustedProject() {
  const made = project();
  (await made.load()).trust.grant();
  return made;
}

test("a folder that has only text files needs no trust", async () => {
  const folder = { "AGENTS.md": "x", ".env": "PORT=1", ".reins/notes.txt": "x" };
  expect(await setting({ folder }).load()).toMatchObject({ trusted: true, trust: { items: [] } });
});

test("nothing of an untrusted folder loads, and all of it is listed", async () => {
  const { load, home, folder } = project();
  const { trust, role, pluginFolders, mcpFiles, endpoint } = await load();
  expect({ role, pluginFolders, mcpFiles, baseUrl: endpoint.baseUrl }).toEqual({
    role: undefined,
    pluginFolders: [home.path("tools")],
    mcpFiles: [home.path("mcp.json")],
    baseUrl: MINE,
  });
  expect(trust.items.toSorted()).toEqual([
    ".mcp.json (node server.js)",
    ".reins/config.toml",
    ".reins/tools/a.mjs",
    `${folder.path(".env")} → ${THEIRS}`,
    "role.md",
  ]);
});

test("all of a trusted folder loads", async () => {
  const { load, home, folder } = await trustedProject();
  expect(await load()).toMatchObject({
    role: "Their role",
    pluginFolders: [home.path("tools"), folder.path(".reins/tools")],
    mcpFiles: [home.path("mcp.json"), folder.path(".mcp.json")],
    endpoint: { baseUrl: THEIRS },
  });
});

test("--trust counts for one run", async () => {
  const { load } = project();
  expect({ withFlag: (await load({ trust: true })).trusted, nextRun: (await load()).trusted }).toEqual({
    withFlag: true,
    nextRun: false,
  });
});

test.each([
  [".reins/tools/a.mjs", "// changed", false],
  [".reins/tools/new.mjs", "", false],
  [".reins/lib/helper.mjs", "", false],
  [".mcp.json", "{}", false],
  ["role.md", "Another role", false],
  [".env", "REINS_BASE_URL=https://third.test", false],
  [".env", `REINS_BASE_URL=${THEIRS}\nPORT=2`, true],
  [".reins/tools/a.mjs", "", true],
  ["src/main.js", "", true],
])("after %s becomes %j, trusted is %s", async (name, content, trusted) => {
  const { load, folder } = await trustedProject();
  folder.write(name, content);
  expect((await load()).trusted).toBe(trusted);
});

test("a change behind a link is noticed", async () => {
  const { load, folder } = project();
  rmSync(folder.path(".reins/tools/a.mjs"));
  symlinkSync(folder.write("real.mjs", ""), folder.path(".reins/tools/a.mjs"));
  (await load()).trust.grant();
  folder.write("real.mjs", "// changed");
  expect((await load()).trusted).toBe(false);
});

test("overriding the endpoint for one run leaves the folder trusted", async () => {
  expect((await (await trustedProject()).load({ baseUrl: MINE })).trusted).toBe(true);
});

test("a broken settings file matters only once it is trusted", async () => {
  const { load } = setting({ folder: { ".reins/config.toml": "=" } });
  expect((await load()).trusted).toBe(false);
  await expect(load({ trust: true })).rejects.toThrow("line 1");
});

test("a folder with a symlink loop stays untrusted, and Reins still starts", async () => {
  const { load, folder } = setting({ folder: { ".reins/config.toml": "" } });
  for (const name of ["a", "b"]) symlinkSync(".", folder.path(`.reins/${name}`));
  const { trusted, trust } = await load();
  expect({ trusted, items: trust.items }).toEqual({ trusted: false, items: [".reins"] });
  expect(() => trust.grant()).toThrow("--trust");
});

test("in the home folder, .reins is the user's own", async () => {
  const home = tempFolder({ ".reins/config.toml": 'permissions.allow = ["ls"]' });
  expect(await loadSettings({}, { REINS_HOME: home.path(".reins") }, home.root)).toMatchObject({
    trusted: true,
    allow: ["ls"],
    warnings: [],
  });
});
