// Bundles the command and the library into dist/, with their type declarations and the licences of what is bundled.
import { execFileSync } from "node:child_process";
import { hash } from "node:crypto";
import { chmodSync, cpSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { basename, join, relative, resolve } from "node:path";
import { build } from "esbuild";
import { ASSETS, shippedAssets, writeAssets } from "./support/assets.mjs";
import { requiredBuiltins, screenSubstitutes, substitutes } from "./support/substitutes.mjs";

process.chdir(join(import.meta.dirname, ".."));
const manifest = JSON.parse(readFileSync("package.json", "utf8"));

const REQUIRE =
  'import{createRequire as __createRequire}from"node:module";const require=__createRequire(import.meta.url);';
const COMMON = {
  bundle: true,
  minify: !process.argv.includes("--readable"),
  metafile: true,
  format: "esm",
  platform: "node",
  target: "node20",
  legalComments: "none",
  logLevel: "error",
  external: Object.keys(manifest.dependencies),
  // Its default build loads its parts in a way that a bundler cannot follow.
  alias: { "jsonc-parser": "jsonc-parser/lib/esm/main.js" },
};
/** Large, seldom used and without shared state, so the command loads each from a script of its own. */
const PARTS = {
  acp: "@agentclientprotocol/sdk",
  encodings: "iconv-lite",
  grammars: "./src/frontends/tui/text/grammars.ts",
  mcp: "@modelcontextprotocol/client",
  "page-text": "./src/tools/web/page-text.ts",
  pdf: "unpdf",
  prices: "@pydantic/genai-prices",
  socks: "socks-proxy-agent",
  terminal: "@xterm/headless",
  tokens: "@secretlint/secretlint-rule-preset-recommend",
  "tree-sitter": "web-tree-sitter",
  yaml: "yaml",
};
const PRODUCTION = { "process.env.NODE_ENV": '"production"' };

rmSync("dist", { recursive: true, force: true });
mkdirSync("dist");
const [builds] = await Promise.all([Promise.all([buildCommand(), buildLibrary()]), writeAssets()]);
writeDeclarations();
writeFileSync("dist/LICENSES.txt", licences());

/** The program and its parts, as scripts whose compiled code can be cached, and their launcher. See docs/architecture.md. */
async function buildCommand() {
  const results = await Promise.all([buildProgram(), ...Object.values(PARTS).map(buildPart)]);
  const scripts = ["program", ...Object.keys(PARTS).map((name) => `${name}.part`)];
  const codes = results.map(({ outputFiles }) => asAscii(outputFiles[0].text));
  for (const [i, name] of scripts.entries()) writeFileSync(`dist/${name}.js`, codes[i]);
  await build({
    ...COMMON,
    entryPoints: ["src/cli/launcher/launch.ts"],
    outfile: "dist/reins.js",
    format: "cjs",
    define: { BUILD: JSON.stringify(hash("sha256", codes.join("")).slice(0, 16)) },
    banner: { js: "#!/usr/bin/env node" },
    plugins: [requiredBuiltins],
  });
  chmodSync("dist/reins.js", 0o755);
  // Node starts a CommonJS file sooner than an ES module.
  writeFileSync("dist/package.json", '{ "type": "commonjs" }\n');
  return results;
}

/** Builds a function that takes the launcher's `Host`. */
function buildScript({ kind, ...options }) {
  const host = "{require,module,exports,__dirname,__filename,__url,__importModule,__loadScript}";
  return build({
    ...COMMON,
    write: false,
    supported: { "dynamic-import": false },
    define: { ...PRODUCTION, "import.meta.url": "__url", "import.meta.resolve": "undefined" },
    banner: { js: `(${kind}(){"use strict";var ${host}=arguments[0];` },
    footer: { js: "})" },
    ...options,
  });
}

function buildProgram() {
  return buildScript({
    kind: "async function",
    entryPoints: ["src/cli/main.ts"],
    plugins: [
      requiredBuiltins,
      substitutes,
      screenSubstitutes,
      shippedAssets("./assets"),
      { name: "outside", setup: leaveOutside },
    ],
  });
}

function buildPart(source) {
  // The ES module of tree-sitter declares a `require` of its own, which would hide the one that replaces its `import()`.
  const entry = source === "web-tree-sitter" ? createRequire(import.meta.url).resolve(source) : source;
  return buildScript({ kind: "function", format: "cjs", entryPoints: [entry] });
}

function leaveOutside(bundler) {
  bundler.onLoad({ filter: /import-module\.ts$/ }, () => ({ contents: "export const importModule = __importModule;" }));
  for (const [name, source] of Object.entries(PARTS)) {
    const filter = new RegExp(source.startsWith(".") ? `/${basename(source)}$` : `^${source}$`);
    bundler.onResolve({ filter }, () => ({ path: name, namespace: "part" }));
  }
  bundler.onLoad({ filter: /./, namespace: "part" }, ({ path }) => ({
    contents: `module.exports = __loadScript("${path}.part");`,
  }));
}

function buildLibrary() {
  return build({
    ...COMMON,
    entryPoints: ["src/index.ts"],
    outdir: "dist",
    outExtension: { ".js": ".mjs" },
    chunkNames: "chunks/[name]-[hash]",
    splitting: true,
    define: { ...PRODUCTION, __filename: "import.meta.filename" },
    banner: { js: REQUIRE },
    // Only code that is loaded on demand reads the assets, and all such code is in chunks/.
    plugins: [requiredBuiltins, substitutes, shippedAssets("../assets"), { name: "core", setup: keepCoreWhole }],
  });
}

/**
 * Makes each module that is loaded on demand import the library's entry too. All that the entry needs then stays in one
 * file. esbuild would split it into some 140, which take Node twice as long to import.
 */
function keepCoreWhole(bundler) {
  bundler.onResolve({ filter: /^\..*\.ts$/ }, ({ path, kind, resolveDir }) =>
    kind === "dynamic-import" ? { path: relative(".", join(resolveDir, path)), namespace: "on-demand" } : undefined,
  );
  bundler.onLoad({ filter: /./, namespace: "on-demand" }, ({ path }) => ({
    contents: `import "./src/index.ts"; export * from ${JSON.stringify(resolve(path))};`,
    resolveDir: ".",
  }));
}

/** esbuild leaves other characters in regular expressions, and one is enough to double the memory that a script takes. */
function asAscii(code) {
  return code.replace(/[\x80-\uffff]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`);
}

/** Only the declarations that the library's entry refers to are shipped. */
function writeDeclarations() {
  const flags = [
    "--noEmit",
    "false",
    "--declaration",
    "--emitDeclarationOnly",
    "--noCheck",
    "--rootDir",
    ".",
    "--outDir",
    "dist/all",
  ];
  execFileSync(process.execPath, ["node_modules/typescript/bin/tsc", ...flags], { stdio: "inherit" });
  const needed = new Set(["index.d.ts"]);
  for (const file of needed) {
    cpSync(join("dist/all/src", file), join("dist/types", file));
    const text = readFileSync(join("dist/types", file), "utf8").replace(/(from "\.[^"]*)\.ts"/g, '$1.js"');
    writeFileSync(join("dist/types", file), text);
    for (const [, path] of text.matchAll(/from "(\.[^"]*)\.js"/g)) needed.add(join(file, "..", `${path}.d.ts`));
  }
  rmSync("dist/all", { recursive: true });
  writeFileSync("dist/types/package.json", '{ "type": "module" }\n');
}

function licences() {
  const folders = builds
    .flat()
    .flatMap(({ metafile }) => Object.keys(metafile.inputs))
    .concat(ASSETS)
    .flatMap((path) => /^[^?]*node_modules\/(@[^/]+\/)?[^/]+/.exec(path)?.[0] ?? []);
  const notices = [...new Set(folders)].sort().map((folder) => {
    const { name, version, license } = JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));
    const files = readdirSync(folder).filter((file) => /^(licen[cs]e|copying|notice)/i.test(file));
    return [
      `${name} ${version} (${license})`,
      ...files.map((file) => readFileSync(join(folder, file), "utf8").trim()),
    ].join("\n\n");
  });
  return `${notices.join(`\n\n${"-".repeat(80)}\n\n`)}\n`;
}
