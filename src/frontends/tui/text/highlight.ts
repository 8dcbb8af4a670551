import type { createLowlight } from "lowlight";
import { Channel } from "../../../core/log.ts";
import { blue, cyan, dim, green, magenta, type Paint, red, yellow } from "./style.ts";

type Lowlight = ReturnType<typeof createLowlight>;
type Node = ReturnType<Lowlight["highlight"]>["children"][number];

const MAX_HIGHLIGHTED_LENGTH = 20_000;
/** Limits the nesting depth, so that highlighting cannot overflow the stack. See `markdown-lexer.ts`. */
const MAX_HIGHLIGHT_DEPTH = 100;
const PAINTS: [RegExp, Paint][] = [
  [/comment|quote|meta/, dim],
  [/keyword|selector-tag|name$/, magenta],
  [/string|regexp|addition/, green],
  [/number|literal|symbol/, yellow],
  [/title|section/, blue],
  [/built_in|type|attr/, cyan],
  [/deletion/, red],
];

/** Colours code. The grammars load when the first block is drawn; until then, code is plain. */
export const highlighter = {
  lowlight: undefined as Lowlight | undefined,
  loading: undefined as Promise<void> | undefined,
  /** Fires when the grammars have loaded, so that plain code can be redrawn in colour. */
  loaded: new Channel<void>(),
};

/** Caches the last result, because a streaming block is redrawn in every frame. */
let last = { name: "", code: "", painted: "" };

export function highlight(code: string, language = ""): string {
  const { lowlight } = highlighter;
  const name = language.split(/\W/, 1)[0]?.toLowerCase();
  if (!name || code.length > MAX_HIGHLIGHTED_LENGTH) return code;
  highlighter.loading ??= import("./grammars.ts").then((grammars) => {
    highlighter.lowlight = grammars.lowlight;
    highlighter.loaded.emit();
  });
  if (!lowlight?.registered(name)) return code;
  if (last.name !== name || last.code !== code) {
    const { children } = lowlight.highlight(name, code);
    last = { name, code, painted: fits(children, MAX_HIGHLIGHT_DEPTH) ? children.map(paint).join("") : code };
  }
  return last.painted;
}

const fits = (nodes: Node[], depth: number): boolean =>
  nodes.every((node) => node.type !== "element" || (depth > 0 && fits(node.children, depth - 1)));

function paint(node: Node): string {
  if (node.type !== "element") return node.type === "text" ? node.value : "";
  const text = node.children.map(paint).join("");
  return PAINTS.find(([scope]) => scope.test(String(node.properties.className)))?.[1](text) ?? text;
}
