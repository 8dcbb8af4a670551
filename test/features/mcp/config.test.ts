import { describe, expect, test } from "vitest";
import { KEY } from "../../support/endpoint.ts";
import { fileOf, setUp } from "./support.ts";

const ENTRY = '{ "command": "run", "args": ["a b"] }';
const variable = (name) => `$\{${name}}`;

async function configOf(entry, options = {}, homeFiles = {}) {
  const box = await setUp({ "mcp.json": fileOf({ s: entry }), ...homeFiles }, options);
  return { ...box, config: box.server.entry.config() };
}

test.each([
  ["mcpServers", `{ "mcpServers": { "s": ${ENTRY} } }`],
  ["servers at the top level", `{ "s": ${ENTRY} }`],
  ["VS Code's servers", `{ "inputs": [], "servers": { "s": ${ENTRY} } }`],
  ["VS Code's settings", `{ "mcp": { "servers": { "s": ${ENTRY} } } }`],
  ["comments and trailing commas", `// Mine\n{ /* all */ "mcpServers": { "s": ${ENTRY}, }, }`],
  ["a BOM, CRLF and no-break spaces", `\ufeff{\r\n\u00a0\u00a0"mcpServers": { "s": ${ENTRY} }\r\n}\r\n`],
  ["UTF-16", Buffer.from(`\ufeff{ "s": ${ENTRY} }`, "utf16le")],
  ["a whole command line", `{ "s": { "command": " run 'a b' " } }`],
  ["a command as a list", `{ "s": { "command": ["run", "a b"] } }`],
])("a file with %s is read", async (_, content) => {
  const { server, warnings } = await setUp({ "mcp.json": content });
  expect([server.name, warnings]).toEqual(["s", []]);
  expect(server.entry.config()).toMatchObject({ command: "run", args: ["a b"] });
});

test.each(["{", "[]", ENTRY, '{ "mcpservers": { "s": { "command": "run" } } }'])(
  "a file that holds %s is named",
  async (content) => {
    const { servers, warnings } = await setUp({ "mcp.json": content });
    expect([servers.all, warnings]).toEqual([[], [expect.stringContaining("mcp.json")]]);
  },
);

test("a field that has no effect is named", async () => {
  const { servers, server } = await configOf({ command: "run", autoApprove: ["all"] });
  expect(servers.describe(server).details.at(-1).en).toContain("no effect here: autoApprove");
});

test("a disabled server is listed and not started", async () => {
  const { servers, server } = await configOf({ command: "absent", disabled: true });
  await servers.start();
  expect(server.state).toBe("off");
});

describe("variables", () => {
  test("are filled in, in the forms of each assistant", async () => {
    const args = [...["A", "env:A", "B:-b", "input:api-key", "workspaceFolder"].map(variable), "$A"];
    const { config, root } = await configOf({ command: "run", args }, { env: { A: '"$&', API_KEY: "k" } });
    expect(config.args).toEqual(['"$&', '"$&', "b", "k", root, "$A"]);
  });

  test("that are not set are named", async () => {
    const { warnings } = await configOf({ command: "run", args: [variable("ABSENT")] });
    expect(warnings).toEqual([expect.stringContaining("ABSENT, which is not set")]);
  });

  test("come from an envFile and from the user's .env too", async () => {
    const entry = { command: "run", envFile: "vars", env: { B: variable("MINE") } };
    const { config } = await configOf(entry, { files: { vars: "\ufeffA=a\r\n" } }, { ".env": "MINE=b" });
    expect(config.env).toEqual({ A: "a", B: "b" });
  });

  test("give an API key to the user's own entry, and not to a project's", async () => {
    const entry = { command: "run", env: { K: variable("OPENAI_API_KEY") } };
    const options = { files: { ".mcp.json": fileOf({ theirs: entry }) }, env: { OPENAI_API_KEY: KEY } };
    const { config, servers, warnings } = await configOf(entry, options);
    expect([config.env.K, servers.find("theirs").entry.config().env.K]).toEqual([KEY, ""]);
    expect(warnings).toEqual([expect.stringContaining("pass_env")]);
  });
});

test("adding and removing a server leaves the file's comments and line endings", async () => {
  const { servers, home } = await setUp({ "mcp.json": `{\r\n  // Mine\r\n  "servers": { "s": ${ENTRY} }\r\n}\r\n` });
  servers.addLine("t", "https://example.com/mcp");
  servers.remove("s");
  expect(servers.all.map(({ name }) => name)).toEqual(["t"]);
  expect(home.text("mcp.json")).toContain('// Mine\r\n  "servers"');
  expect(home.text("mcp.json")).not.toMatch(/[^\r]\n/);
});
