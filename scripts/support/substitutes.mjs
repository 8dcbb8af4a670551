// What the bundle holds in place of parts of its libraries. Each saves time or memory, and changes no result.
// A library's update could silently switch one off, so a substitution that does nothing fails the build.
//
// Each gain is the median difference in CPU time and peak memory against a build without that substitution, on Node 20.20
// with warm compiled code. "A run" is one `-p` turn (69 ms, 57 MB; 25 pairs). "The screen" starts in 132 ms, and streams
// 3,600 characters of Markdown in 259 ms and 95 MB (5 pairs). One that gains less than 2 ms is not worth keeping.
import { readFileSync } from "node:fs";
import { createRequire, isBuiltin } from "node:module";
import { join, relative } from "node:path";
import { fileURLToPath } from "node:url";

const ROOT = join(import.meta.dirname, "../..");
const FAST_WIDTH = join(ROOT, "src/frontends/tui/text/width.ts");
const ROW_JOINER = join(ROOT, "src/frontends/tui/text/join-rows.ts");

export const substitutes = {
  name: "substitutes",
  setup(bundler) {
    const { redirect, replace, prefix } = checkedHooks(bundler);

    // The sandbox's proxy never opens TLS, so it needs no certificates.
    // Gain: 305 KB of the bundle, and the 12 ms and 3 MB that it takes to load when the proxy starts.
    replace("node-forge/lib/index.js", "module.exports = { pki: {}, asn1: {} };");

    // The file lock's search for its binary takes longer than all else that it does. The binary's place is known.
    // Gain: 8 ms and 5 MB a run.
    redirect("fs-native-extensions", /^fs-native-extensions$/, ({ path }) => ({
      path: createRequire(import.meta.url).resolve(path),
    }));
    replace(
      "fs-native-extensions/binding.js",
      `const folder = "fs-native-extensions/prebuilds/" + process.platform + "-" + process.arch;
        module.exports = require(folder + "/fs-native-extensions.node");`,
    );

    // execa opens the three standard streams as it loads, only to recognise them among a program's options later.
    // Gain: 4 ms at the first command, in a profile on Node 24.
    replace(
      "execa/lib/utils/standard-stream.js",
      `export const STANDARD_STREAMS_ALIASES = ["stdin", "stdout", "stderr"];
        export const STANDARD_STREAMS = [];
        for (const [i, name] of STANDARD_STREAMS_ALIASES.entries())
          Object.defineProperty(STANDARD_STREAMS, i, { get: () => process[name] });
        export const isStandardStream = (stream) => STANDARD_STREAMS.includes(stream);
        export const getStreamName = (i) => STANDARD_STREAMS_ALIASES[i] ?? "stdio[" + i + "]";`,
    );

    // The SDK sends through `model/http/send.ts`, which has no `Headers` or streams. A mere mention of Node's would load them.
    // Gain: 11 ms and 6 MB a run.
    prefix("openai/client.mjs", "globalThis", "const globalThis = { Error };");
    prefix("openai/internal/utils/log.mjs", "Headers", "class Headers {}");
    // Reins calls only the client's `get` and `post`, so it needs none of the classes for OpenAI's other services.
    // Gain: 130 KB of the bundle, and about 1 ms a run in a profile on Node 24.
    redirect("the SDK's resources", /^\.\/resources\//, ({ importer }) =>
      endingWith("openai/client.mjs").test(importer)
        ? { path: "all", namespace: "resources", pluginData: importer }
        : undefined,
    );
    bundler.onLoad({ filter: /./, namespace: "resources" }, ({ pluginData: client }) => {
      const names = readFileSync(client, "utf8").match(/(?<=new API\.)\w+/g);
      return { contents: `class Unused {} export { ${names.map((name) => `Unused as ${name}`)} };` };
    });
  },
};

export const screenSubstitutes = {
  name: "screen substitutes",
  setup(bundler) {
    const { redirect, replace, prefix, extend, defer } = checkedHooks(bundler);

    // Never used: React's developer tools, which Ink loads when DEV is set.
    // Needed: they import a package that is not installed, so the build fails without this.
    replace("ink/build/devtools.js", "");
    // Node's own fetch is slow to load, and a mere mention loads it. Yoga decodes its WebAssembly as well without.
    // Gain: 11 ms at the screen's start, and 3 MB.
    prefix("yoga-wasm-base64-esm.js", "fetch", "const fetch = undefined;");

    // These load Unicode tables and a segmenter, which common text never needs.
    // Gain: 10 ms at the screen's start.
    defer("wrap-ansi", ["default"]);
    defer("cli-truncate", ["default"]);
    defer("slice-ansi", ["default"]);
    defer("@alcalzone/ansi-tokenize", ["tokenize", "styledCharsFromTokens", "styledCharsToString"]);
    // Ink sets two timers for each frame to limit the frame rate, which `Pacer` does already.
    // Gain: 65 ms in a longer stream, of 12,000 characters (2 pairs).
    redirect("es-toolkit/compat", /^es-toolkit\/compat$/, ({ path }) => ({ path, namespace: "unthrottled" }));
    bundler.onLoad({ filter: /./, namespace: "unthrottled" }, () => ({
      contents: "export const throttle = (work) => work;",
    }));

    // Measuring text is the largest cost of a frame. Ink and its helpers get a faster, equal function.
    // Gain: 68 ms of streaming, or 1.7 ms a frame.
    redirect("string-width", /^string-width$/, ({ importer }) =>
      importer === FAST_WIDTH ? undefined : { path: FAST_WIDTH },
    );
    // Ink composes a grid of cells for each frame. Whole rows are joined instead, wherever that gives the same picture.
    // Gain: 35 ms at the screen's start, 179 ms of streaming, or 5.3 ms a frame, and 25 MB.
    extend(
      "ink/build/output.js",
      ["class Output", "operations = []", "type: 'write'", "type: 'clip'", "type: 'unclip'", "transformers", "get() {"],
      `import { joinRows } from ${JSON.stringify(ROW_JOINER)};
        const composeGrid = Output.prototype.get;
        Output.prototype.get = function () { return joinRows(this) ?? composeGrid.call(this); };`,
    );
    // Ink compares a changed row grapheme by grapheme. A joined row is compared piece by piece.
    // Gain: 70 ms in that longer stream.
    replace("ink/build/line-update.js", `export { updateRow as default } from ${JSON.stringify(ROW_JOINER)};`);
  },
};

export const requiredBuiltins = {
  name: "required builtins",
  setup(bundler) {
    const { redirect } = checkedHooks(bundler);

    // Unlike `require`, importing one of Node's modules runs all its lazy getters, which load much else, fetch included.
    // Needed: the command is one script inside a function, where an import statement is a syntax error.
    redirect("Node's modules", /^[\w:/]+$/, ({ path, kind, importer }) =>
      kind === "import-statement" && isBuiltin(path)
        ? { path, namespace: "required", suffix: `?${relative(ROOT, importer)}` }
        : undefined,
    );
    bundler.onLoad({ filter: /./, namespace: "required" }, ({ path }) => ({ contents: requiring(path) }));
  },
};

/**
 * Node's modules that most runs import and never call. Each loads when one of its functions is first called.
 * Gain: 4 ms before the first request, in a profile on Node 24.
 */
const SELDOM_CALLED = ["node:fs/promises", "node:readline"];

/** One of Node's modules, for one importer. The exports that it does not name are left out, and so never read. */
function requiring(name) {
  const module = `require("${name}")`;
  const real = createRequire(import.meta.url)(name);
  const names = Object.keys(real).filter((key) => /^[a-z_$][\w$]*$/i.test(key));
  const isDeferred = (key) => SELDOM_CALLED.includes(name) && typeof real[key] === "function" && /^[a-z]/.test(key);
  const getter = (key) => `const $${key} = /* @__PURE__ */ (() => ${module}.${key})(); export { $${key} as ${key} };`;
  const exports = names.map((key) => (isDeferred(key) ? forwarding(module, key) : getter(key)));
  return [`export default /* @__PURE__ */ (() => ${module})();`, ...exports].join("\n");
}

/** Exports a function that evaluates `module` only when it is called. */
const forwarding = (module, key) =>
  `const $${key} = (...args) => ${module}.${key}(...args); export { $${key} as ${key} };`;

/** Ways to substitute, each of which must take effect at least once. */
function checkedHooks(bundler) {
  const unused = new Set();
  const errorFor = (name, problem) => ({ text: `The substitution for ${name} ${problem}.` });
  const watched = (name, callback) => {
    unused.add(name);
    return (args) => {
      const result = callback(args);
      if (result) unused.delete(name);
      return result;
    };
  };
  const load = (file, callback) => bundler.onLoad({ filter: endingWith(file) }, watched(file, callback));

  // A build that has failed already may have stopped short of any of them.
  bundler.onEnd(({ errors }) => ({
    errors: errors.length > 0 ? [] : [...unused].map((name) => errorFor(name, "matched nothing")),
  }));

  return {
    redirect: (name, filter, resolve) => bundler.onResolve({ filter }, watched(name, resolve)),
    replace: (file, contents) => load(file, () => ({ contents })),
    /** Loads a package when one of its `functions` is first called, instead of when it is imported. */
    defer(name, functions) {
      const filter = new RegExp(`^${name}$`);
      const module = `require(${JSON.stringify(fileURLToPath(import.meta.resolve(name)))})`;
      bundler.onResolve(
        { filter },
        watched(name, ({ path }) => ({ path, namespace: "deferred" })),
      );
      bundler.onLoad({ filter, namespace: "deferred" }, () => ({
        contents: functions.map((each) => forwarding(module, each)).join("\n"),
        resolveDir: ROOT,
      }));
    },
    /** Puts `code` after a file, which must still hold the `parts` that the code relies on. */
    extend: (file, parts, code) =>
      load(file, ({ path }) => {
        const source = readFileSync(path, "utf8");
        const lost = parts.find((part) => !source.includes(part));
        return lost
          ? { errors: [errorFor(file, `relies on "${lost}", which is gone`)] }
          : { contents: `${source}\n${code}` };
      }),
    /** Puts `code` ahead of a file, to stand in for the global `name`. */
    prefix: (file, name, code) =>
      load(file, ({ path }) => {
        const source = readFileSync(path, "utf8");
        if (new RegExp(`\\b${name}\\b`).test(source)) return { contents: code + source };
        return { errors: [errorFor(file, `replaces ${name}, which the file no longer mentions`)] };
      }),
  };
}

/** Matches the last parts of a path, with either kind of slash. */
function endingWith(file) {
  const pattern = `/${file}`.replaceAll(".", "\\.").replaceAll("/", "[\\\\/]");
  return new RegExp(`${pattern}$`);
}
