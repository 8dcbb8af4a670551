import { type Command, forEachChild, parse, type Redirection, type SyntaxNode } from "unbash";

export interface SimpleCommand {
  text: string;
  /** The program and its arguments, unquoted. An expansion stays as it was written. */
  words: string[];
  /** No expansion, substitution or assignment: `words` is exactly what will run. */
  literal: boolean;
  /** Any redirection but `2>&1` and `>/dev/null`. */
  redirects: boolean;
  /** Its here-documents and here-strings. */
  input: string[];
  /** The commands whose output reaches it through a pipe or a substitution. */
  fedBy: SimpleCommand[];
}

export interface CommandLine {
  /** Every simple command, however deeply nested. */
  commands: SimpleCommand[];
  /** Only simple commands joined by `;`, `&&`, `||` and `|`, and no parse error. */
  plain: boolean;
  /** The targets of output redirections. */
  writesTo: string[];
}

const PLAIN_NODES = new Set(["Script", "Statement", "AndOr", "Pipeline", "Command"]);
const LITERAL_NODES = new Set(["Word", "Literal", "SingleQuoted", "DoubleQuoted"]);
const NEAREST_FEEDERS = 20;

export function parseCommandLine(source: string): CommandLine {
  const line: CommandLine = { commands: [], plain: true, writesTo: [] };

  function visit(node: SyntaxNode, text: string, inCommand: boolean, pipedFrom: SimpleCommand[]): void {
    const broken = node.type === "Script" && Boolean(node.errors?.length);
    if (broken || (node.type === "Statement" && node.background) || !(inCommand || PLAIN_NODES.has(node.type)))
      line.plain = false;
    if (node.type === "Redirect" && node.operator.includes(">") && node.target) line.writesTo.push(node.target.value);

    const command = node.type === "Command" ? describe(node, text) : undefined;
    if (command) line.commands.push(command);
    const first = line.commands.length;
    const since = (): SimpleCommand[] => line.commands.slice(Math.max(first, line.commands.length - NEAREST_FEEDERS));
    const ownText = (node.type === "Script" && node.source) || text;
    forEachChild(node, (child) =>
      visit(child, ownText, inCommand || command !== undefined, node.type === "Pipeline" ? since() : pipedFrom),
    );
    if (command) command.fedBy = [...pipedFrom, ...since()];
  }

  visit(parse(source), source, false, []);
  return line;
}

function describe(node: Command, source: string): SimpleCommand {
  const words = [...(node.name ? [node.name] : []), ...node.args];
  return {
    text: source.slice(node.pos, node.end),
    words: words.map((word) => (word.type === "Word" ? word.value : word.text)),
    literal:
      node.name !== undefined && words.every(isLiteral) && !node.prefix.some(({ type }) => type === "Assignment"),
    redirects: !node.redirects.every(isFree),
    input: node.redirects.flatMap(inputOf),
    fedBy: [],
  };
}

function inputOf(redirection: Redirection): string | string[] {
  if (redirection.type === "HereDoc") return redirection.body.text;
  if (redirection.type === "HereString") return redirection.target?.value ?? [];
  return [];
}

function isLiteral(node: SyntaxNode): boolean {
  let literal = LITERAL_NODES.has(node.type) && !(node.type === "Word" && /^~|^\w+=(.*:)?~/.test(node.text));
  forEachChild(node, (child) => {
    literal &&= isLiteral(child);
  });
  return literal;
}

function isFree(redirect: Redirection): boolean {
  if (redirect.type !== "Redirect" || redirect.descriptor?.type === "FileDescriptorVariable") return false;
  const target = redirect.target?.text ?? "";
  return redirect.operator === ">&" ? /^[12]$/.test(target) : target === "/dev/null";
}
