// What the bundle holds in place of parts of its libraries. Each saves time or memory, and changes no result.
import { readFileSync } from "node:fs";
import { createRequire, isBuiltin } from "node:module";
import { join } from "node:path";

const FAST_WIDTH = join(import.meta.dirname, "../../src/tui/text/width.ts");

export const substitutes = {
  name: "substitutes",
  setup(bundler) {
    const prefix = (filter, code) =>
      bundler.onLoad({ filter }, ({ path }) => ({ contents: code + readFileSync(path, "utf8") }));

    // Never used: React's developer tools, which Ink loads when DEV is set, and node-fetch's streams for Node 16.
    bundler.onLoad({ filter: /node_modules.(ink.build.devtools\.js|fetch-blob.streams\.cjs)$/ }, () => ({
      contents: "",
    }));

    // Measuring text is the largest cost of a frame. Ink and its helpers get a faster, equal function.
    bundler.onResolve({ filter: /^string-width$/ }, ({ importer }) =>
      importer === FAST_WIDTH ? undefined : { path: FAST_WIDTH },
    );

    // The file lock's search for its binary takes longer than all else that it does. The binary's place is known.
    bundler.onResolve({ filter: /^fs-native-extensions$/ }, ({ path }) => ({
      path: createRequire(import.meta.url).resolve(path),
    }));
    bundler.onLoad({ filter: /fs-native-extensions.binding\.js$/ }, () => ({
      contents: `const folder = "fs-native-extensions/prebuilds/" + process.platform + "-" + process.arch;
        module.exports = require(folder + "/fs-native-extensions.node");`,
    }));

    // Node's own fetch is slow to load, and a mere mention loads it. Yoga decodes its WebAssembly as well without.
    prefix(/yoga-wasm-base64-esm\.js$/, "const fetch = undefined;");
    // The SDK sends through node-fetch, so it gets that library's classes.
    prefix(
      /openai.(client|internal.headers|internal.utils.log)\.mjs$/,
      'import { FormData, Headers } from "node-fetch";',
    );
    // Unlike `require`, importing one of Node's modules runs all its lazy getters, and those of `http` lead there too.
    bundler.onResolve({ filter: /^[\w:/]+$/ }, ({ path, kind }) =>
      kind === "import-statement" && isBuiltin(path) ? { path, namespace: "required" } : undefined,
    );
    bundler.onLoad({ filter: /./, namespace: "required" }, ({ path }) => ({
      contents: `module.exports = require("${path}");`,
    }));
  },
};
