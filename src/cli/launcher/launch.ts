import { createRequire } from "node:module";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { reinsHomeOf } from "../../settings/home.ts";
import { importModule } from "../../system/import-module.ts";
import { warmedUp } from "../../system/warm-up.ts";
import { CachedScript } from "./cached-script.ts";
import { setEngineFlags } from "./engine-flags.ts";

/** The hash of all scripts, filled in by the build. */
declare const BUILD: string;

/** What the launcher gives to each script. The build wraps a script in a function that takes these names. */
interface Host {
  require: NodeJS.Require;
  module: { exports: unknown };
  exports: unknown;
  __dirname: string;
  __filename: string;
  __url: string;
  __importModule: typeof importModule;
  __loadScript: typeof loadScript;
}

const use = guessUse(process.argv.slice(2));

/**
 * Each kind of use has its own code cache, so that `-p` does not load the screen's compiled code. A wrong guess only
 * makes that cache larger.
 */
function guessUse(argv: string[]): "command" | "lines" | "screen" {
  const [first = ""] = argv;
  if (first === "acp" || argv.some((each) => ["-p", "--print", "--json", "--plain"].includes(each))) return "lines";
  if (/^[a-z]+$/.test(first)) return "command";
  return process.stdout.isTTY ? "screen" : "lines";
}

/** Runs the program, or one of the parts that it loads on demand, and returns its exports. */
function loadScript(name: string): unknown {
  const path = join(__dirname, `${name}.js`);
  const findFolder = (): string => join(reinsHomeOf(process.env, process.cwd()), "compiled");
  const script = new CachedScript(path, { build: BUILD, name: `${name}-${use}`, findFolder });
  warmedUp.subscribe((work) => script.keep(String(work)));
  const module = { exports: {} };
  (script.run() as (host: Host) => void)({
    require: createRequire(path),
    module,
    exports: module.exports,
    __dirname,
    __filename: path,
    __url: pathToFileURL(path).href,
    __importModule: importModule,
    __loadScript: loadScript,
  });
  return module.exports;
}

setEngineFlags(use !== "command");
// The program exits with its own code. If it runs out of work before that, it must not look like a success.
process.exitCode = 1;
loadScript("program");
