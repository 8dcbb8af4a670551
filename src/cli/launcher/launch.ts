import { createRequire } from "node:module";
import { join } from "node:path";
import { reinsHomeOf } from "../../settings/home.ts";
import { importModule } from "../../system/import-module.ts";
import { warmedUp } from "../../system/warm-up.ts";
import { CachedScript } from "./cached-script.ts";

/** The hash of the program, filled in by the build. */
declare const BUILD: string;

/** The function in which the build wraps `main.ts` and all its imports. */
type Program = (require: NodeJS.Require, filename: string, url: string, load: typeof importModule) => Promise<void>;

const path = join(import.meta.dirname, "program.js");
const script = new CachedScript(path, BUILD, () => join(reinsHomeOf(process.env, process.cwd()), "compiled"));
warmedUp.subscribe((frontEnd) => script.keep(String(frontEnd)));
await (script.run() as Program)(createRequire(path), path, import.meta.url, importModule);
