// Bundles the command and the library into dist/, with their type declarations and the licences of what is bundled.
import { execFileSync } from "node:child_process";
import { chmodSync, cpSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { build } from "esbuild";
import { substitutes } from "./support/substitutes.mjs";

process.chdir(join(import.meta.dirname, ".."));
const manifest = JSON.parse(readFileSync("package.json", "utf8"));

rmSync("dist", { recursive: true, force: true });
const { metafile } = await build({
  entryPoints: { reins: "src/cli/main.ts", index: "src/index.ts" },
  outdir: "dist",
  chunkNames: "chunks/[name]-[hash]",
  bundle: true,
  splitting: true,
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
  define: { "process.env.NODE_ENV": '"production"', __filename: "import.meta.filename" },
  banner: {
    js: 'import{createRequire as __createRequire}from"node:module";const require=__createRequire(import.meta.url);',
  },
  plugins: [substitutes],
});
writeFileSync("dist/reins.js", `#!/usr/bin/env node\n${readFileSync("dist/reins.js", "utf8")}`);
chmodSync("dist/reins.js", 0o755);
writeDeclarations();
writeFileSync("dist/LICENSES.txt", licences());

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
}

function licences() {
  const folders = Object.keys(metafile.inputs).flatMap(
    (path) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(path)?.[0] ?? [],
  );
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
