// Holds the direction of imports in src/, and forbids circles. docs/architecture.md gives the reasons.
import { readdirSync, readFileSync } from "node:fs";
import { dirname, join, sep } from "node:path";

/** All that a front end sees of the agent: verbs, and none of the services behind them. */
const VERBS = [
  "workspace",
  "conversation",
  "workflow",
  "stored-conversations",
  "models",
  "prompt",
  "diagnostics",
  "patch",
  "why",
].map((name) => `agent/${name}`);
/** What a front end needs for its own terminal and files. */
const TERMINAL = ["files", "images", "platform", "signals", "warm-up"].map((name) => `host/${name}`);
const FRONT = ["core", "i18n", "views", "settings", ...VERBS, ...TERMINAL];

/** A folder, or a single module of one. */
const MAY_IMPORT = {
  core: [],
  i18n: ["core"],
  model: ["core"],
  policy: ["core"],
  views: ["core", "i18n"],
  host: ["core", "i18n"],
  tools: ["core", "i18n", "host", "model/http/proxy"],
  settings: ["core", "i18n", "model/endpoint", "policy", "host"],
  extensions: ["core", "i18n", "policy", "host", "tools", "settings"],
  agent: ["core", "i18n", "model", "policy", "views", "host", "tools", "settings", "extensions"],
  session: FRONT,
  features: [...FRONT, "session"],
  frontends: [...FRONT, "session", "features", "host/foreground", "host/clipboard", "policy/rules"],
  cli: [...FRONT, "session", "features/index", "frontends", "host/import-module", "extensions/plugin-errors"],
  "index.ts": ["core", "i18n", "views", "settings", ...VERBS, "extensions/definition", "features/workflow/driver"],
};
/** `-p` and `--plain` share a base, and an editor's login opens the screen. */
const SHARED_AMONG_SIBLINGS = ["frontends/headless/", "frontends/tui/run.tsx"];
const OWNERS = { ink: "frontends", react: "frontends", openai: "model", execa: "host" };
/** Programs start through execa. Only these files may import a value from these modules; any may import a type. */
const STARTERS = {
  execa: ["host/execa.ts"],
  child_process: ["host/launch.ts"],
};
const VALUE_IMPORT = /(?:^import (?!type )[^;]*?|\b(?:import|require)\()"(?:node:)?(execa|child_process)"/gm;
/** Layers that compute and never touch a disk, a process or the network. */
const PURE = ["core", "i18n", "policy", "views"];
const EFFECTS = /^node:(fs|child_process|https?|net)\b/;
const IMPORT = /(?:^import |(?:^(?:import|export) .*|^\}) from |\bimport\()"([^"]+)"/gm;

const source = process.argv[2] ?? join(import.meta.dirname, "../src");
const posix = (path) => path.split(sep).join("/");
const targetOf = (file, specifier) => posix(join(dirname(file), specifier));

function faultIn(file, specifier) {
  const [layer] = file.split("/");
  if (specifier.endsWith("/package.json")) return undefined;
  if (specifier.startsWith(".")) {
    const target = targetOf(file, specifier);
    const allowed = [layer, ...MAY_IMPORT[layer]].some(
      (name) => target.startsWith(`${name}/`) || target === `${name}.ts`,
    );
    return allowed ? faultAmongSiblings(file, target) : `${layer} may not import ${target}`;
  }
  const owner = OWNERS[specifier.split("/")[0]] ?? layer;
  if (owner !== layer) return `only ${owner} may import it`;
  return PURE.includes(layer) && EFFECTS.test(specifier) ? `${layer} is pure` : undefined;
}

/** Features stay apart from each other, and so do front ends, so that each can be read or removed alone. */
function faultAmongSiblings(file, target) {
  const [layer, folder] = file.split("/");
  const [targetLayer, targetFolder] = target.split("/");
  if (!["features", "frontends"].includes(layer) || layer !== targetLayer || folder === targetFolder) return undefined;
  if (file === "features/index.ts" || SHARED_AMONG_SIBLINGS.some((name) => target.startsWith(name))) return undefined;
  return `${layer}/${folder} may not import ${target}`;
}

function report(message) {
  console.error(message);
  process.exitCode = 1;
}

const imports = new Map();
for (const file of readdirSync(source, { recursive: true }).map(posix)) {
  if (!/\.tsx?$/.test(file)) continue;
  const text = readFileSync(join(source, file), "utf8");
  for (const [, name] of text.matchAll(VALUE_IMPORT))
    if (!STARTERS[name].includes(file)) report(`src/${file} imports ${name}: start programs through host/execa.ts.`);
  const specifiers = [...text.matchAll(IMPORT)].map((match) => match[1]);
  for (const specifier of specifiers) {
    const fault = faultIn(file, specifier);
    if (fault) report(`src/${file} imports ${specifier}: ${fault}.`);
  }
  const relative = specifiers.filter((specifier) => specifier.startsWith("."));
  imports.set(
    file,
    relative.map((specifier) => targetOf(file, specifier)),
  );
}

// Imports of types and lazy imports count too: a reader has to follow them all the same.
const cleared = new Set();
function findCircles(file, path) {
  if (path.includes(file))
    return report(`A circle of imports: ${[...path.slice(path.indexOf(file)), file].join(" → ")}`);
  if (cleared.has(file)) return;
  for (const target of imports.get(file) ?? []) findCircles(target, [...path, file]);
  cleared.add(file);
}
for (const file of imports.keys()) findCircles(file, []);
