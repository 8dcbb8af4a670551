import type { JSONVisitor } from "jsonc-parser";
import type { Node } from "web-tree-sitter";
import { clip, countLines, countOf, tryJson } from "../../util/text.ts";
import { isNotebookPath } from "../documents/notebook.ts";
import { listChangedCells } from "../documents/notebook-syntax.ts";
import { findLanguage, type Language, MAX_PARSED_BYTES } from "./languages.ts";

interface SyntaxProblem {
  /** The first line of the problem, counted from 1. */
  first: number;
  last: number;
  /** What is wrong, if the parser can tell. */
  detail?: string;
}

interface FileChange {
  path: string;
  before: string;
  after: string;
  /** The file's bytes. For a notebook, they differ from the text that the model edits. */
  saved: { before?: Buffer; after: Buffer };
}

const MAX_COLLECTED = 200;
const MAX_REPORTED = 3;

/** Tells the model of the syntax errors that a change introduces. `mayQuote` allows showing the lines. */
export async function describeNewSyntaxErrors(change: FileChange, mayQuote: boolean): Promise<string | undefined> {
  const problems = await findProblemsByKind(change);
  if (problems.length === 0) return undefined;
  const lines = change.after.split(/\r?\n/);
  const listed = problems.slice(0, MAX_REPORTED).map(({ first, last, detail }) => {
    const place = first === last ? `line ${first}` : `lines ${first}-${last}`;
    const quote = mayQuote ? `: ${clip(lines[first - 1]?.trim() ?? "", 160)}` : "";
    return `${place}${detail ? ` (${detail})` : ""}${quote}`;
  });
  return `The file now has a syntax error at ${[...new Set(listed)].join("\nand at ")}`;
}

async function findProblemsByKind(change: FileChange): Promise<SyntaxProblem[]> {
  const { path, before, after, saved } = change;
  if (/\.json$/i.test(path))
    return after.trim() !== "" && !isJson(after) && isJson(before) ? findJsonProblem(after) : [];
  if (!isNotebookPath(path)) return findNewProblems(change);
  const cells = listChangedCells(saved.before?.toString() ?? "", saved.after.toString());
  const problems: SyntaxProblem[] = [];
  for (const cell of cells) problems.push(...(await findNewProblems({ path: "cell.py", ...cell })));
  return problems;
}

async function findJsonProblem(text: string): Promise<SyntaxProblem[]> {
  const { printParseErrorCode, visit } = await import("jsonc-parser");
  const problems: SyntaxProblem[] = [];
  const onError: JSONVisitor["onError"] = (code, _offset, _length, row, column) => {
    const problem = printParseErrorCode(code)
      .replace(/\B[A-Z]/g, " $&")
      .toLowerCase();
    problems[0] ??= { first: row + 1, last: row + 1, detail: `column ${column + 1}, ${problem}` };
  };
  visit(text.replace(/^\ufeff/, ""), { onError }, { disallowComments: true });
  return problems.length > 0 ? problems : [{ first: 1, last: countLines(text), detail: "not valid JSON" }];
}

const isJson = (text: string): boolean => tryJson(text.replace(/^\ufeff/, "")) !== undefined;

async function findNewProblems({ path, before, after }: Omit<FileChange, "saved">): Promise<SyntaxProblem[]> {
  const language = findLanguage(path);
  if (!language || language.hasMacros || Math.max(before.length, after.length) > MAX_PARSED_BYTES) return [];
  const now = await listProblems(after, language);
  if (!now?.length) return [];
  const earlier = await listProblems(before, language);
  if (!earlier || earlier.length >= MAX_COLLECTED) return [];
  if (earlier.length === 0) return now;

  // An error that existed before is recognised by its line's text or, if the change edited that line, by its position.
  const linesBefore = before.split("\n");
  const linesAfter = after.split("\n");
  const shift = countOf("\n", after) - countOf("\n", before);
  const hasSameText = (old: SyntaxProblem, fresh: SyntaxProblem): boolean =>
    linesBefore[old.first - 1]?.trim() === linesAfter[fresh.first - 1]?.trim();
  const hasSamePlace = (old: SyntaxProblem, fresh: SyntaxProblem): boolean =>
    fresh.first <= old.last + Math.max(shift, 0) && fresh.last >= old.first + Math.min(shift, 0);
  const unmatched = earlier.filter((old) => !now.some((fresh) => hasSameText(old, fresh)));
  const isInsideOld = (fresh: SyntaxProblem): boolean =>
    earlier.some((old) => old.first < old.last && hasSamePlace(old, fresh));
  return now
    .filter((fresh) => !earlier.some((old) => hasSameText(old, fresh)))
    .filter((fresh) => !unmatched.some((old) => hasSamePlace(old, fresh)) && !isInsideOld(fresh));
}

async function listProblems(text: string, language: Language): Promise<SyntaxProblem[] | undefined> {
  const { inspectTree } = await import("./parser.ts");
  return inspectTree(text, language, (root) => {
    const problems = listParseErrors(root);
    if (language.grammar === "python") problems.push(...listIndentationErrors(root));
    return problems.sort((a, b) => a.first - b.first);
  });
}

function listParseErrors(root: Node): SyntaxProblem[] {
  const problems: SyntaxProblem[] = [];
  const pending = root.hasError ? [root] : [];
  for (let node = pending.pop(); node && problems.length < MAX_COLLECTED; node = pending.pop()) {
    const inner = node.isError ? [] : node.children.filter(({ hasError }) => hasError);
    pending.push(...inner.slice(0, MAX_COLLECTED).reverse());
    if (inner.length > 0) continue;
    const { startPosition: start, endPosition: end } = node;
    const last = end.column === 0 && end.row > start.row ? end.row : end.row + 1;
    problems.push({ first: start.row + 1, last, detail: node.isMissing ? `missing ${node.type}` : undefined });
  }
  return problems;
}

/** Finds empty blocks and misaligned statements, which Python rejects but tree-sitter's Python grammar accepts. */
function listIndentationErrors(root: Node): SyntaxProblem[] {
  const problems: SyntaxProblem[] = [];
  const report = ({ startPosition: { row } }: Node, detail: string): void => {
    problems.push({ first: row + 1, last: row + 1, detail });
  };
  for (const block of root.descendantsOfType(["module", "block"])) {
    const statements = block.namedChildren.filter(({ isExtra }) => !isExtra);
    const isModule = block.type === "module";
    if (statements.length === 0 && !isModule) report(block, "an indented block must follow");
    if (block.hasError) continue;
    const column = isModule ? 0 : statements[0]?.startPosition.column;
    const startsLine = (statement: Node, index: number): boolean =>
      statement.startPosition.row > (statements[index - 1]?.endPosition.row ?? -1);
    const misplaced = statements.find((each, index) => each.startPosition.column !== column && startsLine(each, index));
    if (misplaced) report(misplaced, "wrong indentation");
  }
  return problems;
}
