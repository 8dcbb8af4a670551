// Holds the direction of imports in src/, and forbids circles. docs/architecture.md gives the reasons.
import { readdirSync, readFileSync } from "node:fs";
import { dirname, join, sep } from "node:path";

const PURE_BASE = ["util", "core"];
const MACHINE = [...PURE_BASE, "system"];
const ENGINES = [...MACHINE, "model", "policy", "views", "secrets", "snapshots", "sandbox", "settings", "tools"];
/** A front end needs these for its own terminal and files. It reaches the rest through `session` and `features`. */
const TERMINAL = [
  "files",
  "desktop",
  "platform",
  "processes/signals",
  "processes/foreground",
  "terminal/take-over",
  "warm-up",
  "texts",
];
const FRONT = [...PURE_BASE, "views", "settings", "session", "features", ...TERMINAL.map((name) => `system/${name}`)];

/** A folder, or a single module of one. */
const MAY_IMPORT = {
  util: [],
  core: ["util"],
  model: PURE_BASE,
  policy: PURE_BASE,
  views: [...PURE_BASE, "sandbox/texts"],
  system: ["util"],
  snapshots: MACHINE,
  secrets: [...MACHINE, "snapshots/folders"],
  sandbox: MACHINE,
  settings: [...MACHINE, "model/endpoint", "policy"],
  tools: [...MACHINE, "sandbox", "model/http/proxy"],
  session: ENGINES,
  features: [...ENGINES, "session"],
  frontends: [...FRONT, "policy/rules", "sandbox/texts"],
  cli: [...FRONT, "frontends", "system/import-module"],
  "index.ts": FRONT,
};
/** The only imports between two features, or between two front ends. */
const SIBLINGS = {
  "features/copies": ["features/limits/limits"],
  "features/limits": ["features/receipt"],
  "features/receipt": ["features/changes/net-changes"],
  "features/aside": ["features/hooks/index"],
  "features/changes": ["features/receipt/files", "features/receipt/flags", "features/subagents"],
  "features/commit": ["features/changes/git-patch", "features/receipt/file-kinds"],
  "features/prefetch": ["features/receipt/file-kinds"],
  "features/past": ["features/copies/progress", "features/receipt", "features/undo"],
  "features/context": ["features/doctor/guidance", "features/instructions/texts"],
  "features/doctor": [
    "features/instructions",
    "features/subagents/definitions",
    "features/subagents/texts",
    "features/rehearsal",
  ],
  "features/hooks": ["features/plugins/definition"],
  "features/mcp": ["features/plugins"],
  "features/models": ["features/doctor"],
  "features/subagents": ["features/instructions"],
  "frontends/plain": ["frontends/headless"],
  "frontends/print": ["frontends/headless"],
  // An editor's login opens the screen.
  "frontends/acp": ["frontends/tui/run"],
};
const OWNERS = { ink: "frontends", react: "frontends", openai: "model", execa: "system" };
/** Programs start through execa. Only these files may import a value from these modules; any may import a type. */
const STARTERS = {
  execa: ["system/processes/execa.ts"],
  child_process: ["system/processes/launch.ts"],
};
const VALUE_IMPORT = /(?:^import (?!type )[^;]*?|\b(?:import|require)\()"(?:node:)?(execa|child_process)"/gm;
/** Layers that compute and never touch a disk, a process or the network. */
const PURE = ["util", "core", "policy", "views"];
const EFFECTS = /^node:(fs|child_process|https?|net)\b/;
const IMPORT = /(?:^import |(?:^(?:import|export) .*|^\}) from |\bimport\()"([^"]+)"/gm;

const source = process.argv[2] ?? join(import.meta.dirname, "../src");
const posix = (path) => path.split(sep).join("/");
const targetOf = (file, specifier) => posix(join(dirname(file), specifier));

const isAmong = (target, names) =>
  names.some((name) => target.startsWith(`${name}/`) || target.startsWith(`${name}.ts`));

function faultIn(file, specifier) {
  const [layer] = file.split("/");
  if (specifier.endsWith("/package.json")) return undefined;
  if (specifier.startsWith(".")) {
    const target = targetOf(file, specifier);
    const allowed = isAmong(target, [layer, ...MAY_IMPORT[layer]]);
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
  if (file === "features/index.ts" || isAmong(target, SIBLINGS[`${layer}/${folder}`] ?? [])) return undefined;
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
    if (!STARTERS[name].includes(file))
      report(`src/${file} imports ${name}: start programs through system/processes/execa.ts.`);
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
