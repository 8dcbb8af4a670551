import { spawnSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { pathToFileURL } from "node:url";
import { runInThisContext } from "node:vm";
import { build } from "esbuild";
import { expect, onTestFinished, test } from "vitest";
import { requiredBuiltins, screenSubstitutes, substitutes } from "../scripts/support/substitutes.mjs";

/** Stand-ins for the libraries' files. */
const FILES = {
  "ink/build/devtools.js": 'console.log("never used");',
  "ink/build/output.js": readFileSync("node_modules/ink/build/output.js", "utf8").replace(/^import .*/gm, ""),
  "ink/build/line-update.js": 'console.log("never used");',
  "execa/lib/utils/standard-stream.js": 'console.log("never used");',
  "node-forge/lib/index.js": 'console.log("never used");',
  "yoga-layout/yoga-wasm-base64-esm.js": "console.log(fetch);",
  "openai/client.mjs": 'import * as API from "./resources/index.mjs"; console.log(globalThis, new API.Chat());',
  "openai/internal/utils/log.mjs": "console.log(Headers);",
};

const MODULES = [
  "string-width",
  "wrap-ansi",
  "cli-truncate",
  "slice-ansi",
  "@alcalzone/ansi-tokenize",
  "es-toolkit/compat",
  "fs-native-extensions",
  "node:http",
];

async function bundle(files, modules = MODULES) {
  const folder = mkdtempSync(join(tmpdir(), "reins-build-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  for (const [name, text] of Object.entries(files)) {
    const path = join(folder, "node_modules", name);
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, text);
  }
  const contents = [...Object.keys(files), ...modules]
    .map((name, i) => `export * as used${i} from "${name}";`)
    .join("\n");
  const { outputFiles } = await build({
    stdin: { contents, resolveDir: folder },
    bundle: true,
    write: false,
    format: "esm",
    platform: "node",
    logLevel: "silent",
    plugins: [substitutes, screenSubstitutes, requiredBuiltins],
  });
  return outputFiles[0].text;
}

const errorsOf = (building) =>
  building.then(
    () => [],
    ({ errors }) => errors.map(({ text }) => text),
  );

test("the substitutions reach the bundle", async () => {
  const code = await bundle(FILES);
  expect(code).not.toContain("never used");
  expect(code).toContain("src/frontends/tui/text/width.ts");
  expect(code).toContain("src/frontends/tui/text/join-rows.ts");
  expect(code).toContain("fs-native-extensions/prebuilds/");
  expect(code).toContain("fetch = void 0");
  expect(code).toContain("Unused");
  expect(code).toContain('require("node:http")');
});

test.each([
  "ink/build/devtools.js",
  "ink/build/output.js",
  "ink/build/line-update.js",
  "node-forge/lib/index.js",
  "yoga-wasm-base64-esm.js",
  "openai/internal/utils/log.mjs",
])("the build fails when a library renames %s", async (file) => {
  const renamed = Object.entries(FILES).map(([name, text]) => [name.endsWith(file) ? `${name}.new.js` : name, text]);
  expect(await errorsOf(bundle(Object.fromEntries(renamed)))).toEqual([
    `The substitution for ${file} matched nothing.`,
  ]);
});

// The deferred packages import one another, so the bundle always has some of them.
test.each(["es-toolkit/compat", "wrap-ansi", "fs-native-extensions", "node:http"])(
  "the build fails when nothing imports %s",
  async (gone) => {
    const [error] = await errorsOf(
      bundle(
        FILES,
        MODULES.filter((name) => name !== gone),
      ),
    );
    expect(error).toBe(`The substitution for ${gone.replace("node:http", "Node's modules")} matched nothing.`);
  },
);

test.each([
  ["yoga-layout/yoga-wasm-base64-esm.js", "fetch"],
  ["openai/internal/utils/log.mjs", "Headers"],
])("the build fails when %s no longer mentions %s", async (file, name) => {
  expect(await errorsOf(bundle({ ...FILES, [file]: `console.log(my${name});` }))).toEqual([
    expect.stringContaining(`${file.split("/").at(-1)} replaces ${name}, which the file no longer mentions`),
  ]);
});

test("the build fails when Ink composes its frames from other parts", async () => {
  const changed = FILES["ink/build/output.js"].replaceAll("operations", "steps");
  expect(await errorsOf(bundle({ ...FILES, "ink/build/output.js": changed }))).toEqual([
    expect.stringContaining('relies on "operations = []"'),
  ]);
});

test("a build that fails for another reason blames no substitution", async () => {
  expect(await errorsOf(bundle({}, ["./absent.js"]))).toEqual([expect.stringContaining("./absent.js")]);
});

test("every part of the built library loads", () => {
  const folder = join(import.meta.dirname, "../dist/chunks");
  const paths = readdirSync(folder).map((name) => join(folder, name));
  const code = `for (const path of ${JSON.stringify(paths)}) await import(path); console.log("loaded");`;
  const { stdout, stderr } = spawnSync(process.execPath, ["--input-type=module"], { input: code, encoding: "utf8" });
  expect({ stdout, stderr }).toEqual({ stdout: "loaded\n", stderr: "" });
});

test("every part of the built command loads", () => {
  const folder = join(import.meta.dirname, "../dist");
  const parts = readdirSync(folder).filter((name) => name.endsWith(".part.js"));
  const exportsNothing = (name) => {
    const path = join(folder, name);
    const module = { exports: {} };
    const host = { require: createRequire(path), module, exports: module.exports, __url: pathToFileURL(path).href };
    runInThisContext(readFileSync(path, "utf8"))(host);
    return Object.keys(module.exports).length === 0;
  };
  expect(parts).toContain("mcp.part.js");
  expect(parts.filter(exportsNothing)).toEqual([]);
});
