import { Language as Grammar, type Node, Parser } from "web-tree-sitter";
import { readAsset } from "../../system/assets.ts";
import type { Language } from "./languages.ts";

/** Parsing needs a timeout, because recovering from syntax errors can take far longer than parsing valid code. */
const PARSE_TIMEOUT_MS = 1000;

let runtime: Promise<void> | undefined;
const parsers = new Map<string, Promise<Parser>>();

async function loadParser(grammar: string): Promise<Parser> {
  // Without `locateFile`, tree-sitter looks for its binary beside its own module even if it is given one.
  runtime ??= Parser.init({ wasmBinary: readAsset("web-tree-sitter/web-tree-sitter.wasm"), locateFile: String });
  await runtime;
  const wasm = readAsset(`@vscode/tree-sitter-wasm/wasm/tree-sitter-${grammar}.wasm`);
  return new Parser().setLanguage(await Grammar.load(wasm));
}

/**
 * Parses a text and returns what `inspect` finds in its tree, or undefined if parsing takes too long. The tree lives in
 * WebAssembly memory and is freed afterwards, so `inspect` must not keep any node.
 */
export async function inspectTree<Value>(
  text: string,
  { grammar }: Language,
  inspect: (root: Node) => Value,
): Promise<Value | undefined> {
  const loading = parsers.get(grammar) ?? loadParser(grammar);
  parsers.set(grammar, loading);
  const parser = await loading;
  const deadline = performance.now() + PARSE_TIMEOUT_MS;
  const tree = parser.parse(text.replace(/^\ufeff/, ""), null, {
    progressCallback: () => performance.now() > deadline,
  });
  if (!tree) {
    // Reset the parser after a timeout, or the next parse would resume this one.
    parser.reset();
    return undefined;
  }
  try {
    return inspect(tree.rootNode);
  } finally {
    tree.delete();
  }
}
