// Holds the direction of imports between the folders of src/. docs/architecture.md gives the reasons.
import { readdirSync, readFileSync } from "node:fs";
import { dirname, join, sep } from "node:path";

const MAY_IMPORT = {
  core: [],
  i18n: ["core"],
  model: ["core"],
  policy: ["core"],
  views: ["core", "i18n"],
  host: ["core", "i18n"],
  tools: ["core", "i18n", "host"],
  settings: ["core", "i18n", "model", "policy", "host"],
  agent: ["core", "i18n", "model", "policy", "views", "host", "tools", "settings"],
  tui: ["core", "i18n", "views", "host", "tools", "settings", "agent"],
  cli: ["core", "i18n", "model", "policy", "views", "host", "tools", "settings", "agent", "tui"],
  "index.ts": ["core", "i18n", "views", "tools", "settings", "agent"],
};
const OWNERS = { ink: "tui", react: "tui", openai: "model", execa: "host" };
/** Layers that compute and never touch a disk, a process or the network. */
const PURE = ["core", "i18n", "policy", "views"];
const EFFECTS = /^node:(fs|child_process|https?|net)\b/;

const source = join(import.meta.dirname, "../src");
const layerOf = (file) => file.split(sep)[0];

function faultIn(file, specifier) {
  const layer = layerOf(file);
  if (specifier.startsWith(".")) {
    const target = layerOf(join(dirname(file), specifier));
    const allowed = [layer, ...MAY_IMPORT[layer]].includes(target) || specifier.endsWith("/package.json");
    return allowed ? undefined : `${layer} may not import ${target}`;
  }
  const owner = OWNERS[specifier.split("/")[0]] ?? layer;
  if (owner !== layer) return `only ${owner} may import it`;
  return PURE.includes(layer) && EFFECTS.test(specifier) ? `${layer} is pure` : undefined;
}

for (const file of readdirSync(source, { recursive: true }).filter((name) => /\.tsx?$/.test(name))) {
  const text = readFileSync(join(source, file), "utf8");
  for (const [, specifier] of text.matchAll(/(?:^import |(?:^(?:import|export) .*|^\}) from |\bimport\()"([^"]+)"/gm)) {
    const fault = faultIn(file, specifier);
    if (!fault) continue;
    console.error(`src/${file} imports ${specifier}: ${fault}.`);
    process.exitCode = 1;
  }
}
