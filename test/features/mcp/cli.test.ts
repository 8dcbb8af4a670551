import { statSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { readArguments } from "../../../src/cli/arguments.ts";
import { DONE, serve } from "../../support/endpoint.ts";
import { place } from "../../support/program.ts";
import { EVERYTHING, fileOf, serveEverything, TINY, tiny } from "./support.ts";

const serversIn = (folder, name = ".reins/mcp.json") => JSON.parse(folder.text(name)).mcpServers;

test.each(["explain mcp list", "-p mcp list"])("reins %s is a message", (words) => {
  expect(readArguments(words.split(" ")).command.name).toBe("");
});

test.each([
  ["is broken", "put it in quotes"],
  ["list the tools for me", "put it in quotes"],
  ["login fails", 'no MCP server "fails"'],
  ["remove hangs", 'no MCP server "hangs"'],
  ["add lonely", "An argument is missing"],
  ["list --yes", "reins mcp list does not use --yes"],
])("reins mcp %s is a usage error, and never goes to the model", async (words, message) => {
  const endpoint = await serve([DONE]);
  const { code, stderr } = await place(endpoint).run(["mcp", ...words.split(" ")]);
  expect({ code, stderr, requests: endpoint.requests }).toEqual({
    code: 2,
    stderr: expect.stringContaining(message),
    requests: [],
  });
});

test("a server is added, listed, switched off and removed, with no endpoint set up", async () => {
  const { run, home } = place();
  await run(["mcp", "add", "s", "-e", "A=b=c", "--", "node", TINY, "--json"]);
  expect(serversIn(home)).toEqual({ s: { command: "node", args: [TINY, "--json"], env: { A: "b=c" } } });
  expect(statSync(home.path(".reins/mcp.json")).mode & 0o077).toBe(0);
  expect((await run(["mcp", "list"])).stdout).toContain("s · ready · 9 tools");
  expect((await run(["mcp", "add", "s", "--", "other"])).code).toBe(2);
  await run(["mcp", "disable", "s"]);
  expect((await run(["mcp"])).stdout).toContain("s · switched off");
  await run(["mcp", "remove", "s"]);
  expect(serversIn(home)).toEqual({});
});

test("a project's server waits for trust, and can be removed without it", async () => {
  const { run, work } = place();
  await run(["mcp", "add", "s", "--project", "--", "node", TINY]);
  await run(["mcp", "add", "--project", "--transport", "sse", "r", "https://example.com/sse", "-H", "X-Key: a:b"]);
  expect(serversIn(work, ".mcp.json").r).toEqual({
    type: "sse",
    url: "https://example.com/sse",
    headers: { "X-Key": "a:b" },
  });
  expect((await run(["mcp", "list"])).stderr).toContain("reins trust");
  expect(work.has("pid")).toBe(false);
  await run(["mcp", "remove", "r"]);
  expect(Object.keys(serversIn(work, ".mcp.json"))).toEqual(["s"]);
});

test("the built program reaches a remote server through the user's proxy", async () => {
  const { origin } = await serveEverything();
  const { run } = place();
  await run(["mcp", "add", "s", "http://tools.invalid/mcp", "--header", "Authorization: Bearer token"]);
  expect((await run(["mcp", "list"], { env: { HTTP_PROXY: origin } })).stdout).toContain("s · ready");
});

describe("with -p", () => {
  async function ask(args, input = "") {
    const endpoint = await serve([DONE]);
    const { run, home } = place(endpoint);
    home.write(".reins/mcp.json", fileOf({ e: EVERYTHING }));
    return { ...(await run(args, { input })), sent: endpoint.last?.raw };
  }

  test("a prompt is called and a resource attached", async () => {
    const { sent, stderr } = await ask(["-p", "/e:simple-prompt @e:demo://resource/dynamic/text/1"]);
    expect(sent).toContain("This is a simple prompt");
    expect(sent).toContain("Resource 1: This is");
    expect(stderr).not.toContain("demo://");
  });

  test("a prompt that lacks an argument is wrong usage", async () => {
    expect(await ask(["-p", "/e:args-prompt"])).toMatchObject({ code: 2, sent: undefined });
  });

  test("piped input neither calls a prompt nor becomes its argument", async () => {
    expect((await ask(["-p"], "/e:simple-prompt")).sent).not.toContain("This is a simple prompt");
    expect((await ask(["-p", "/e:args-prompt Paris"], "piped")).sent).toContain("weather in Paris?");
  });
});

describe("reins mcp import", () => {
  function withOthers() {
    const here = place(undefined, { ".vscode/mcp.json": '{ "servers": { "theirs": { "command": "theirs" } } }' });
    const { home, work } = here;
    const projects = { [work.root]: { mcpServers: { local: tiny() } }, "/other": { mcpServers: { far: tiny() } } };
    const mcpServers = { git: { command: "git-server", env: { TOKEN: "hush" } } };
    home.write(".claude.json", JSON.stringify({ primaryApiKey: "login", mcpServers, projects }));
    home.write(
      ".codex/config.toml",
      '\ufeff[mcp_servers.docs]\r\nurl = "https://example.com"\r\nbearer_token_env_var = "T"\r\n',
    );
    home.write(".cursor/mcp.json", fileOf({ git: { command: "another" }, docs: { url: "https://example.com" } }));
    const editor = process.platform === "darwin" ? "Library/Application Support" : ".config";
    home.write(`${editor}/Code/User/mcp.json`, '{ // Mine\n"servers": { "code": { "command": "code-server" } } }');
    return here;
  }

  test("shows each assistant's servers without their values, and copies none without a yes", async () => {
    const { run, home } = withOthers();
    const { stdout } = await run(["mcp", "import"]);
    expect(stdout.match(/(?<=^ {2})[\w-]+/gm)).toEqual(["git", "local", "docs", "git-cursor", "code", "theirs"]);
    expect(stdout).not.toContain("hush");
    expect(home.has(".reins/mcp.json")).toBe(false);
  });

  test("copies those that are named, then the rest, each once", async () => {
    const { run, home, work } = withOthers();
    await run(["mcp", "import"], { input: "docs\n" });
    expect(serversIn(home)).toEqual({
      docs: { url: "https://example.com", headers: { Authorization: `Bearer $\{T}` } },
    });
    await run(["mcp", "import", "--yes"]);
    expect(Object.keys(serversIn(home))).toEqual(["docs", "git", "local", "git-cursor", "code"]);
    expect(Object.keys(serversIn(work, ".mcp.json"))).toEqual(["theirs"]);
    expect((await run(["mcp", "import"])).stdout).toContain("No further MCP server");
  });
});

test.each(["node server.js", "python3 -m srv", "/opt/bin/server --json", "uvx tool"])(
  "reins mcp add NAME %s needs no dashes",
  (line) => {
    expect(readArguments(["mcp", "add", "s", ...line.split(" ")]).operands).toEqual(["s", ...line.split(" ")]);
  },
);

test("reins mcp has its own help, and takes --scope", async () => {
  const { run, work } = place(await serve([]));
  expect((await run(["mcp", "--help"])).stdout).toContain("reins mcp remove");
  await run(["mcp", "add", "--scope", "project", "s", "node", "server.js"]);
  expect(serversIn(work, ".mcp.json").s).toMatchObject({ command: "node", args: ["server.js"] });
  expect((await run(["mcp", "add", "--scope", "galaxy", "t", "node"])).code).toBe(2);
});
