// The data files that src/system/assets.ts reads. They are shipped compressed, in place of the packages that hold them.
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { promisify } from "node:util";
import { gzip } from "node:zlib";

const GRAMMARS = ["javascript", "typescript", "tsx", "python", "go", "rust", "java", "c-sharp", "cpp"];
const MODULES = join(import.meta.dirname, "../../node_modules");

export const ASSETS = [
  "web-tree-sitter/web-tree-sitter.wasm",
  ...GRAMMARS.map((name) => `@vscode/tree-sitter-wasm/wasm/tree-sitter-${name}.wasm`),
  ...readdirSync(join(MODULES, "pdfjs-dist/cmaps")).map((name) => `pdfjs-dist/cmaps/${name}`),
].map((specifier) => `node_modules/${specifier}`);

export async function writeAssets() {
  mkdirSync("dist/assets");
  const write = async (path) => {
    const compressed = await promisify(gzip)(readFileSync(path));
    writeFileSync(join("dist/assets", `${basename(path)}.gz`), compressed);
  };
  await Promise.all(ASSETS.map(write));
}

/** `folder` is the way from the bundled code to the assets. */
export const shippedAssets = (folder) => ({
  name: "shipped assets",
  setup(bundler) {
    const contents = `
      import { readFileSync } from "node:fs";
      export function readAsset(specifier) {
        const file = new URL("${folder}/" + specifier.split("/").pop() + ".gz", import.meta.url);
        return require("node:zlib").gunzipSync(readFileSync(file));
      }`;
    bundler.onLoad({ filter: /system[\\/]assets\.ts$/ }, () => ({ contents }));
  },
});
