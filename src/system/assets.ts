import { readFileSync } from "node:fs";
import { createRequire } from "node:module";

/**
 * Reads a data file of a package, such as a grammar. The build copies these files into `dist/assets`, compressed, and
 * replaces this function with one that reads them there. See `scripts/support/assets.mjs`.
 */
export const readAsset = (specifier: string): Buffer => readFileSync(createRequire(import.meta.url).resolve(specifier));
