import { type Command, forEachChild, parse, type Redirection, type SyntaxNode, type Word } from "unbash";

export interface SimpleCommand {
  text: string;
  /** The program and its arguments, unquoted. An expansion stays as it was written. */
  words: string[];
  /** For each word that is a glob, its pattern. Literal special characters are escaped with a backslash. */
  globs: (string | undefined)[];
  /** The variable assignments before the program, as `NAME=value`. */
  assignments: string[];
  /** The command has no shell expansion other than globs and `$?`. */
  literal: boolean;
  /** The command has a redirection other than `2>&1`, `>/dev/null` or a quoted here-document. */
  redirects: boolean;
  /** The text of the command's here-documents and here-strings. */
  input: string[];
  /** The commands whose output reaches this command through a pipe or a substitution. */
  fedBy: SimpleCommand[];
}

export interface CommandLine {
  /** Every simple command, however deeply nested. */
  commands: SimpleCommand[];
  /** True if the line parses without error, and has only simple commands joined by `;`, `&&`, `||` and `|`. */
  plain: boolean;
  /** The targets of output redirections. */
  writesTo: string[];
  /** The files of input redirections, and the words that a `for` loop iterates over. */
  readsFrom: Pick<SimpleCommand, "words" | "globs">;
  /** The text inside the parentheses of each `"$(cat <<'END' … END)"`. */
  substituted: string[];
}

const PLAIN_NODES = new Set(["Script", "Statement", "AndOr", "Pipeline", "Command"]);
const LITERAL_NODES = new Set(["Word", "Literal", "SingleQuoted", "DoubleQuoted", "Glob"]);
const NEAREST_FEEDERS = 20;
/** The nesting limit, in syntax nodes. It is checked explicitly, because a stack overflow cannot always be caught. */
const MAX_DEPTH = 500;

export function parseCommandLine(source: string): CommandLine {
  const line: CommandLine = {
    commands: [],
    plain: true,
    writesTo: [],
    readsFrom: { words: [], globs: [] },
    substituted: [],
  };
  let depth = 0;

  function noteRead(node: SyntaxNode): void {
    if (node.type !== "Word") return;
    line.readsFrom.words.push(node.value);
    line.readsFrom.globs.push(globIn(node));
  }

  function visit(node: SyntaxNode, text: string, inCommand: boolean, pipedFrom: SimpleCommand[]): void {
    if (depth > MAX_DEPTH) throw new Error("too deeply nested to see what runs");
    if (node.type === "Word" && quotedDocumentIn(node) !== undefined) {
      line.substituted.push(node.text.slice('"$('.length, -')"'.length));
      return;
    }
    const broken = node.type === "Script" && Boolean(node.errors?.length);
    if (broken || (node.type === "Statement" && node.background) || !(inCommand || PLAIN_NODES.has(node.type)))
      line.plain = false;
    if (node.type === "Redirect" && node.operator.includes(">") && node.target) line.writesTo.push(node.target.value);

    const isInput = node.type === "Redirect" && node.operator === "<";
    if (isInput || node.type === "For") forEachChild(node, noteRead);

    const command = node.type === "Command" ? describe(node, text) : undefined;
    if (command) line.commands.push(command);
    const first = line.commands.length;
    const since = (): SimpleCommand[] => line.commands.slice(Math.max(first, line.commands.length - NEAREST_FEEDERS));
    const ownText = (node.type === "Script" && node.source) || text;
    depth++;
    forEachChild(node, (child) =>
      visit(child, ownText, inCommand || command !== undefined, node.type === "Pipeline" ? since() : pipedFrom),
    );
    depth--;
    if (command) command.fedBy = [...pipedFrom, ...since()];
  }

  visit(parse(source), source, false, []);
  return line;
}

function describe(node: Command, source: string): SimpleCommand {
  const words = [...(node.name ? [node.name] : []), ...node.args];
  const assignments = node.prefix.filter((each) => each.type === "Assignment");
  return {
    text: source.slice(node.pos, node.end),
    words: words.map((word) => (word.type === "Word" ? (quotedDocumentIn(word) ?? word.value) : word.text)),
    globs: words.map((word) => (word.type === "Word" ? globIn(word) : undefined)),
    assignments: assignments.map(({ name, value, text }) => (value.type === "Word" ? `${name}=${value.value}` : text)),
    literal:
      node.name !== undefined &&
      globIn(node.name) === undefined &&
      !node.name.parts?.some(({ type }) => type === "SimpleExpansion") &&
      words.every(isLiteral) &&
      assignments.every(({ value, append, index }) => !append && !index && isLiteral(value)),
    redirects: !node.redirects.every(isHarmlessRedirection),
    input: node.redirects.flatMap(inputOf),
    fedBy: [],
  };
}

function globIn({ parts = [] }: Word): string | undefined {
  if (!parts.some(({ type }) => type === "Glob")) return undefined;
  const escaped = (node: SyntaxNode): string => {
    if (node.type === "Glob") return node.text;
    if (node.type === "DoubleQuoted") return node.parts.map(escaped).join("");
    return ("value" in node ? String(node.value) : "").replace(/[^\p{L}\p{N}_./-]/gu, "\\$&");
  };
  return parts.map(escaped).join("");
}

/**
 * Returns the text of `"$(cat <<'END' … END)"`, which models use to pass a multi-line message. Nothing in that text
 * runs.
 */
function quotedDocumentIn(node: SyntaxNode): string | undefined {
  const only = <Item>(items: readonly Item[] = []): Item | undefined => (items.length === 1 ? items[0] : undefined);
  const quoted = node.type === "Word" ? only(node.parts) : undefined;
  const expansion = quoted?.type === "DoubleQuoted" ? only(quoted.parts) : undefined;
  const script = expansion?.type === "CommandExpansion" ? expansion.script : undefined;
  const statement = script?.errors?.length ? undefined : only(script?.commands);
  const command = statement?.background ? undefined : statement?.command;
  if (command?.type !== "Command" || command.name?.text !== "cat" || command.prefix.length > 0) return undefined;
  const document = only(command.suffix);
  const isQuoted = document?.type === "HereDoc" && document.delimiter?.quoted && !document.descriptor;
  return isQuoted ? document.body.text.replace(/\n+$/, "") : undefined;
}

function inputOf(redirection: Redirection): string | string[] {
  if (redirection.type === "HereDoc") return redirection.body.text;
  if (redirection.type === "HereString") return redirection.target?.value ?? [];
  return [];
}

function isLiteral(node: SyntaxNode): boolean {
  if (node.type === "SimpleExpansion") return node.text === "$?";
  if (quotedDocumentIn(node) !== undefined) return true;
  let literal = LITERAL_NODES.has(node.type) && !(node.type === "Word" && /^~|^\w+=(.*:)?~/.test(node.text));
  forEachChild(node, (child) => {
    literal &&= isLiteral(child);
  });
  return literal;
}

function isHarmlessRedirection(redirect: Redirection): boolean {
  if (redirect.type === "HereDoc") return redirect.delimiter?.quoted === true && !redirect.descriptor;
  if (redirect.type !== "Redirect" || redirect.descriptor?.type === "FileDescriptorVariable") return false;
  const target = redirect.target?.text ?? "";
  return redirect.operator === ">&" ? /^[12]$/.test(target) : target === "/dev/null";
}
