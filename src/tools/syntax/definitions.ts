import type { Node } from "web-tree-sitter";
import { indentOf } from "../../util/text.ts";
import { findLanguage, type Language, MAX_PARSED_BYTES } from "./languages.ts";

export interface Definition {
  /** The full name, including the enclosing definitions, such as `Cart.total`. */
  name: string;
  /** The nesting depth: how many definitions enclose this one. */
  depth: number;
  /** The definition's first line, counted from 1. */
  first: number;
  last: number;
  /** The line that holds the name. Decorators may stand above it. */
  nameLine: number;
  /** The declaration without the body, on one line. */
  signature: string;
}

/** A name, and the node that holds the body if there is one. */
interface Named {
  name: string;
  body?: Node | null;
}

const FUNCTION = /^(arrow_function|function_expression|generator_function|class|lambda|func_literal)$/;
/** Nodes that only wrap a definition, as `export` does. The definition's lines include them. */
const WRAPPER =
  /^(export_statement|ambient_declaration|decorated_definition|template_declaration|type_definition|(lexical|variable|type|const|var)_declaration)$/;
const TEST_CALL = /^(describe|context|suite|it|test)(\.\w+)*$/;
/** Nodes whose own name stands for the function that they hold. */
const BINDING = /^(variable_declarator|assignment_expression|pair|(public_)?field_definition|export_statement)$/;
export const ANNOTATION = /^\s*(@|#\[)/;
/** Leaves out a shebang, a preprocessor line, Rust's inner comments, and a member with its annotation on one line. */
const ATTACHED_LINE = /^\s*(\/\/(?!!)|\*(\s|$)|#(?![a-z!])|@(?!.*[;}]\s*$))/;
const MAX_SIGNATURE_LENGTH = 140;

/** The definitions of a file, in order. Undefined if its language is not known, or if it is too large to parse. */
export async function listDefinitions(path: string, text: string): Promise<Definition[] | undefined> {
  const language = findLanguage(path);
  if (!language || text.length > MAX_PARSED_BYTES) return undefined;
  const { inspectTree } = await import("./parser.ts");
  return inspectTree(text, language, (root) => collect(root, language));
}

function collect(root: Node, { definitions, bindings = [] }: Language): Definition[] {
  const found: Definition[] = [];
  const open: { name: string; end: number }[] = [];
  for (const node of root.descendantsOfType([...definitions, ...bindings])) {
    while (node.startIndex >= (open.at(-1)?.end ?? Infinity)) open.pop();
    const named = bindings.includes(node.type) ? readBinding(node, open.length === 0) : readDefinition(node);
    if (!named) continue;
    const name = [open.at(-1)?.name, named.name].filter(Boolean).join(".");
    const { startPosition: start, endPosition: end } = withWrappers(node);
    const last = end.column === 0 ? end.row : end.row + 1;
    const nameLine = (node.childForFieldName("name") ?? node).startPosition.row + 1;
    found.push({ name, depth: open.length, first: start.row + 1, last, nameLine, signature: signatureOf(node, named) });
    open.push({ name, end: node.endIndex });
  }
  return found;
}

function readDefinition(node: Node): Named | undefined {
  const body = node.childForFieldName("body");
  // Skip a type without a body. In C, `struct point p` uses a type and does not define one.
  if (node.type.endsWith("_specifier") && !body) return undefined;
  const name = node.childForFieldName("name")?.text ?? findIndirectName(node);
  if (!name) return undefined;
  if (node.type === "function_expression") return readFunctionExpression(node, name);
  // A method in Go stands outside its type, and names it as the receiver.
  const owner = node.childForFieldName("receiver")?.descendantsOfType("type_identifier")[0]?.text;
  return { name: owner ? `${owner}.${name}` : name, body };
}

/** A named function that is passed or returned. In `define(req, "host", function host() {})` it is `req.host`. */
function readFunctionExpression(node: Node, name: string): Named | undefined {
  const { parent } = node;
  if (!parent || BINDING.test(parent.type) || (parent.parent && readTest(parent.parent))) return undefined;
  const [owner, key] = parent.type === "arguments" ? parent.namedChildren : [];
  const isMember = owner?.type === "identifier" && key?.type === "string" && key.text.slice(1, -1) === name;
  return { name: isMember ? `${owner.text}.${name}` : name, body: node.childForFieldName("body") };
}

/**
 * Finds the name of a node that has no name field. Rust's `impl` is named after its type. C nests a name in
 * declarators, or gives it through `typedef`.
 */
function findIndirectName(node: Node): string | undefined {
  if (node.type === "impl_item") return node.childForFieldName("type")?.text.replace(/<.*/s, "");
  const owner = node.parent?.type === "type_definition" ? node.parent : node;
  const declarator = owner.childForFieldName("declarator")?.text;
  return declarator && /[\p{L}_~][^(\s]*/u.exec(declarator)?.[0].replaceAll("::", ".");
}

function readBinding(node: Node, isOutsideDefinitions: boolean): Named | undefined {
  const inner = node.type === "expression_statement" ? node.firstNamedChild : node;
  if (!inner) return undefined;
  if (inner.type === "call_expression") return readTest(inner);
  const value = inner.childForFieldName("value") ?? inner.childForFieldName("right");
  const isFunction = FUNCTION.test(value?.type ?? "");
  if (!isFunction && !(isOutsideDefinitions && isTopLevel(node))) return undefined;
  const body = isFunction ? value?.childForFieldName("body") : value;
  if (node.type === "export_statement") return value ? { name: "default", body } : undefined;
  if (inner !== node && !inner.type.startsWith("assignment")) return undefined;
  const target = ["name", "left", "key", "property"].map((field) => inner.childForFieldName(field)).find(Boolean);
  if (!target || target.type.includes("pattern") || /^require\(/.test(value?.text ?? "")) return undefined;
  return { name: target.text.replace(".prototype.", ".").replace(/^["']|["']$/g, ""), body };
}

/** A test such as `it("adds", () => {})` is named by its title. */
function readTest(call: Node): Named | undefined {
  if (!TEST_CALL.test(call.childForFieldName("function")?.text ?? "")) return undefined;
  const [title, ...rest] = call.childForFieldName("arguments")?.namedChildren ?? [];
  const callback = rest.find(({ type }) => FUNCTION.test(type));
  if (!title?.type.endsWith("string") || !callback) return undefined;
  return { name: title.text.slice(1, -1).replace(/\s+/g, " "), body: callback };
}

/** Whether a node is at the top level, and not inside a loop, a callback or an object. */
function isTopLevel({ parent }: Node): boolean {
  if (!parent?.parent) return true;
  return (WRAPPER.test(parent.type) || parent.type === "var_spec_list") && isTopLevel(parent);
}

function withWrappers(node: Node): Node {
  const { parent } = node;
  const statement = parent?.type === "arguments" ? parent.parent?.parent : undefined;
  if (statement?.type === "expression_statement" && statement.firstChild?.firstChild?.text.includes("\n") === false)
    return statement;
  if (!parent || !WRAPPER.test(parent.type)) return node;
  // One `const (...)` can hold many definitions, and each keeps its own lines.
  const isShared = node.nextNamedSibling?.type === node.type || node.previousNamedSibling?.type === node.type;
  return isShared ? node : withWrappers(parent);
}

function signatureOf(node: Node, { name, body }: Named): string {
  const head = body ? node.text.slice(0, body.startIndex - node.startIndex) : node.text.replace(/\s*[{=\n].*/s, "");
  // The name of a C type can stand after its body.
  if (/^(struct|enum|union)\s*$/.test(head)) return `${head.trim()} ${name}`;
  const signature = head
    .replace(/^(\s*@[\w.]+(\(.*\))?\s)+/, "")
    .replace(/\s+/g, " ")
    .replace(/\( /g, "(")
    .replace(/,? \)/g, ")")
    .replace(/ ?(=>|[=:,;])? ?$/, "")
    .trim();
  return signature && signature.length <= MAX_SIGNATURE_LENGTH ? signature : name;
}

/**
 * The definitions that `symbol` names. A full name is preferred to a partial one, and an exact match of letter case to
 * an inexact one.
 */
export function findDefinitions(definitions: Definition[], symbol: string): Definition[] {
  const typed = symbol.trim();
  const wanted = typed.replace(/\(\)$/, "").replace(/::|(?<=\w)#/g, ".");
  const tests = [
    (name: string) => name === typed || name === wanted,
    (name: string) => name.endsWith(`.${typed}`) || name.endsWith(`.${wanted}`),
    (name: string) => `.${name.toLowerCase()}`.endsWith(`.${wanted.toLowerCase()}`),
  ];
  const matches = tests.map((test) => definitions.filter(({ name }) => test(name)));
  return matches.find(({ length }) => length > 0) ?? [];
}

/** The innermost definition that holds a line and has more than that line. */
export function findEnclosing(definitions: Definition[], line: number): Definition | undefined {
  return definitions.findLast(({ first, last }) => first <= line && line <= last && first < last);
}

/** The first line of the comments and annotations above a definition. */
export function startWithComments({ first }: Pick<Definition, "first">, lines: string[]): number {
  // Some styles leave a blank line between a block comment and its definition.
  const isSetApart = lines[first - 2]?.trim() === "" && lines[first - 3]?.trim() === "*/";
  let top = isSetApart ? first - 2 : first - 1;
  for (let above = findAttached(lines, top - 1); above >= 0; above = findAttached(lines, top - 1)) top = above;
  return top + 1;
}

/** The index of the first line of the comment or annotation that ends at index `end`, or -1 if none does. */
function findAttached(lines: string[], end: number): number {
  const line = lines[end] ?? "";
  let start = end;
  if (line.trimEnd().endsWith("*/")) {
    while (start >= 0 && !lines[start]?.includes("/*")) start--;
    return /^\s*\/\*/.test(lines[start] ?? "") ? start : -1;
  }
  if (!/^\s*[)\]}]*[)\]]\s*$/.test(line)) return ATTACHED_LINE.test(line) ? end : -1;
  do start--;
  while (start >= 0 && indentOf(lines[start] ?? "") !== indentOf(line));
  return ANNOTATION.test(lines[start] ?? "") ? start : -1;
}

export const withLines = ({ name, first, last }: Definition): string => `${name} ${first}-${last}`;

/** The definitions directly inside another. */
export const listMembers = (definitions: Definition[], owner: Definition): Definition[] =>
  definitions.filter(
    ({ depth, first, last }) => depth === owner.depth + 1 && first >= owner.first && last <= owner.last,
  );

export function findConstructor(definitions: Definition[], owner: Definition): Definition | undefined {
  const names = ["__init__", "constructor", "new", owner.name].map((name) => `${owner.name}.${name}`);
  return listMembers(definitions, owner).findLast(({ name }) => names.includes(name));
}

/** The lines of definitions, with the comments and annotations above each. Ranges that touch are joined. */
export function listLineRanges(definitions: Definition[], text: string): [number, number][] {
  const lines = text.split("\n");
  const ranges: [number, number][] = [];
  for (const definition of definitions) {
    const { last } = definition;
    const start = startWithComments(definition, lines);
    const previous = ranges.at(-1);
    if (previous && start <= previous[1] + 1) previous[1] = Math.max(previous[1], last);
    else ranges.push([start, last]);
  }
  return ranges;
}
