import { type CodeLine, findStatementEnd, indentOf } from "./code.ts";
import { normalize } from "./diff.ts";
import { type Block, findGuards, type Guard, isCondition, listBlocks } from "./guards.ts";
import { isMock } from "./mocks.ts";

interface Assertion {
  key: string;
  /** The number of the assertion's first changed line, if it has one. */
  changedAt?: number;
  guards: Guard[];
}

export interface Test {
  name: string;
  line: CodeLine;
  /** The test's lines after its first line, normalized. */
  body: string[];
  assertions: Assertion[];
  /** The lines that set up a mock or a patch, the test's decorators included. */
  mocks: CodeLine[];
  /** The line at which the test can return before its assertions, if there is such a line. */
  earlyReturn?: CodeLine;
}

const CALL =
  /^\s*(?:await )?(?:[xf]?it|x?test|specify|Deno\.test|t\.test)(?:\.(?:only|skip|todo|fails|failing|fixme|concurrent|serial|each|for|skipIf|runIf))*\s*[("]/;
const TITLE = /(["'`])((?:(?!\1)[^\\]|\\.)*)\1\s*(?:,|\)|do\b)/;
const FUNCTION =
  /^\s*(?:(?:async )?def (test\w*)|func (?:\(.*?\) )?((?:Test|Fuzz|Example)\w*)\(|public function (test\w+)|\w+test!\((\w+),)/;
const ATTRIBUTE =
  /^\s*(#\[(\w+::)?(test|rstest|test_case)\b|@(Test|ParameterizedTest|RepeatedTest)\b|\[(Fact|Theory|Test|TestCase|TestMethod)\b)/;
const ASSERTION =
  /(?<![\w$])(assert\w*!?|debug_assert\w*!|Assert\w*|expect(TypeOf)?|eqnice!)\s*[(.<]|^\s*assert\s|\b(require|should)\.[A-Za-z]+\(|\.(should\b|Should\(\))|\bpytest\.(raises|warns)\(|\bt\.(Error|Fatal|Fail)\w*\(|\bt\.(is|not|true|false|ok|equal|same|deepEqual|throws\w*)\(/;
const MAX_TEST_LINES = 3000;

export function findTests(lines: CodeLine[], path: string): Test[] {
  const tests: Test[] = [];
  let previous = -1;
  for (let i = 0; i < lines.length; i++) {
    const start = findStart(lines, i, path);
    // Skip a test that was already found, because two attributes may mark the same test.
    if (!start || start.index === previous) continue;
    previous = start.index;
    const end = path.endsWith(".py")
      ? findBlockEnd(lines, start.index)
      : findStatementEnd(lines, start.index, MAX_TEST_LINES);
    const own = lines.slice(start.index, end);
    const blocks = listBlocks(own, path);
    tests.push({
      name: start.name,
      line: own[0] as CodeLine,
      body: own.slice(1).flatMap(({ uncommented }) => normalize(uncommented).match(/.*\w.*/) ?? []),
      assertions: findAssertions(own, blocks),
      mocks: [...listDecorators(lines, start.index), ...own].filter(isMock),
      earlyReturn: findEarlyReturn(own) ?? findConditionalReturn(own, blocks),
    });
    // Skip the test's body, because pytest does not run a function that is defined inside a test.
    if (path.endsWith(".py")) i = end - 1;
  }
  return tests;
}

function findStart(lines: CodeLine[], index: number, path: string): { name: string; index: number } | undefined {
  const { code } = lines[index] as CodeLine;
  if (/\.([cm]?[jt]sx?|rb)$/.test(path)) {
    if (!CALL.test(code)) return undefined;
    const text = lines
      .slice(index, index + 40)
      .map(({ uncommented }) => uncommented)
      .join(" ");
    const title = /^[^(]*\.(each|for|skipIf|runIf)\b/.test(code) ? text.replace(/^.*?[)`]\(/, "") : text;
    return { name: TITLE.exec(title.slice(0, 500))?.[2] ?? code.trim(), index };
  }
  const name = FUNCTION.exec(code)?.slice(1).find(Boolean);
  if (name) return name === "TestMain" || /fixture/.test(lines[index - 1]?.code ?? "") ? undefined : { name, index };
  if (!ATTRIBUTE.test(code)) return undefined;
  for (const [offset, line] of lines.slice(index, index + 20).entries()) {
    const method = /\b(?:fn|fun|void|Task) +(\w+|"[^"]*")/.exec(line.code);
    if (method)
      return {
        name: line.text.slice(method.index, method.index + method[0].length).replace(/^\w+ +/, ""),
        index: index + offset,
      };
  }
  return undefined;
}

function findBlockEnd(lines: CodeLine[], start: number): number {
  const indent = indentOf(lines[start] as CodeLine);
  const isInside = (line: CodeLine): boolean => !/^\s*[\w@]/.test(line.code) || indentOf(line) > indent;
  let end = findStatementEnd(lines, start);
  while (end < lines.length && isInside(lines[end] as CodeLine)) end++;
  return end;
}

function listDecorators(lines: CodeLine[], index: number): CodeLine[] {
  const indent = indentOf(lines[index] as CodeLine);
  let first = index;
  for (let i = index - 1; i >= 0; i--) {
    const line = lines[i] as CodeLine;
    if (indentOf(line) === indent && /^\s*@/.test(line.code)) first = i;
    else if (indentOf(line) <= indent && !/^\s*\)/.test(line.code)) break;
  }
  return lines.slice(first, index);
}

function findAssertions(lines: CodeLine[], blocks: Block[][]): Assertion[] {
  const assertions: Assertion[] = [];
  for (const [i, { code }] of lines.entries()) {
    const match = ASSERTION.exec(code);
    if (!match) continue;
    // In Go, the real assertion is the `if` condition above the `t.Error` or `t.Fatal` call.
    const isGuarded = /^t\.[EF]/.test(match[0]) && /\bif\b/.test(lines[i - 1]?.code ?? "");
    const own = isGuarded ? lines.slice(i - 1, i) : lines.slice(i, findStatementEnd(lines, i));
    const text = own.map(({ uncommented }) => uncommented).join("\n");
    // On a test's first line, its title and options are not part of the assertion.
    const key = normalize(i === 0 ? text.slice(match.index) : text).replace(/[()]/g, "");
    const guards = findGuards(blocks[i] ?? [], lines);
    assertions.push({ key, guards, changedAt: own.find(({ isChanged }) => isChanged)?.number });
  }
  return assertions;
}

/**
 * Finds a `return` under a condition before the first assertion. A `return` in a nested function does not leave the
 * test.
 */
function findConditionalReturn(lines: CodeLine[], blocks: Block[][]): CodeLine | undefined {
  const first = lines.findIndex(({ code }) => ASSERTION.test(code));
  return lines.slice(0, Math.max(0, first)).find(({ code }, i) => {
    const leaves = /^\s*(if\b.*\W)?return( None)?;?\s*\}?\s*$/.test(code);
    return leaves && blocks[i]?.slice(1).every(isCondition);
  });
}

function findEarlyReturn(lines: CodeLine[]): CodeLine | undefined {
  const indent = lines
    .slice(1)
    .map(indentOf)
    .find((each) => each >= 0);
  const last = lines.findLastIndex(({ code }) => ASSERTION.test(code));
  const leaves = /^\s*(if \(?(true|True|1)\)?:? )?return( None| Ok\(\(\)\))?;?\s*$/;
  return lines.find((line, i) => {
    if (i === 0) return /\{\s*return;/.test(line.code) && last >= 0;
    return i < last && indentOf(line) === indent && leaves.test(line.code);
  });
}
