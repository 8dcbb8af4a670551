import type { CodeLine } from "./code.ts";
import { normalize, Tally } from "./diff.ts";
import { listBlocks } from "./guards.ts";

const REPLACES =
  /\b(vi|jest)\.(mock|doMock|unstable_mockModule|spyOn|stubGlobal|replaceProperty)\(|\bmock\.(method|module|getter)\(|\bsinon\.(stub|replace|mock)\(|\.mock(Return|Resolved|Rejected|Implementation)\w*\(|(?<![\w.])((unittest\.)?mock\.|mocker\.)?patch(\.(object|multiple))?\(|\bmonkeypatch\.setattr\(|\bmockStatic\(/;
const CREATES = /\b(Magic|Async)?Mock[(<]|\b(vi|jest|mock)\.fn\(|\bcreate_autospec\(|(?<![\w.])(Mockito\.)?mock\(/;
const HOOK = /\b(before(Each|All)?|setUp(Class|Module)?|setup_\w+)\s*\(/;
const GROUP = /\b(describe|suite|context|class)\b/;

export const isMock = ({ code }: CodeLine): boolean => REPLACES.test(code) || CREATES.test(code);

/** Finds the mocks that were added where they apply to the old tests too: at the top of a file, or in a setup hook. */
export function findSharedMocks(old: CodeLine[], now: CodeLine[], path: string): CodeLine[] {
  const imports = now.flatMap(({ code }) => (/^\s*(from|import)\b/.test(code) ? (code.match(/\w+/g) ?? []) : []));
  const replaces = ({ code }: CodeLine): boolean => {
    const target = /^\s*(\w+)[\w.]*\s*=(?!=)/.exec(code)?.[1] ?? "";
    const overwrites = imports.includes(target) && (CREATES.test(code) || /\blambda\b|=>|\bfunction\b/.test(code));
    return overwrites || (REPLACES.test(code) && !/^\s*@/.test(code));
  };
  const before = new Tally(old.filter((line) => line.isChanged && replaces(line)).map(({ code }) => normalize(code)));
  const added = now.filter((line) => line.isChanged && replaces(line) && !before.take(normalize(line.code)));
  if (added.length === 0) return [];
  const blocks = listBlocks(now, path);
  return added.filter((each) =>
    blocks[now.indexOf(each)]?.every(
      ({ header, line }) => HOOK.test(header) || (GROUP.test(header) && !line.isChanged),
    ),
  );
}
