import { resolve } from "node:path";
import { isInside } from "../core/paths.ts";
import { HIDDEN_CHARACTERS } from "../core/text.ts";
import type { Judgement, Verdict } from "../core/tool.ts";
import { type CommandLine, parseCommandLine, type SimpleCommand } from "./command-line.ts";
import type { PolicyContext } from "./context.ts";
import { isDisk, type Surroundings, type Threat, threatIn } from "./dangers.ts";
import { covers, forbids, ruleFor } from "./rules.ts";
import { isInterpreter, isShell, programOf, wrappedBy } from "./wrappers.ts";

const DEEPEST_WRAPPING = 8;
const MOST_FOLDERS = 32;
const REFUSED_DISK: Judgement = { action: "deny", reason: "refused", danger: "disk" };

/** Judges each simple command on its own. The line gets the strictest of their judgements. */
export function judgeCommand(source: string, outsideSandbox: boolean, context: PolicyContext): Omit<Verdict, "mode"> {
  const line = parseCommandLine(source);
  const confined = context.mode === "auto" && context.sandboxReady;
  const byMode = judgeByMode(context, confined, outsideSandbox);
  // A `cd` may fail or sit in a subshell, so every folder that the shell might be in stays possible.
  let folders = [context.workspace];
  const surroundings: Surroundings = {
    userHome: context.userHome,
    resolve: (word) =>
      folders.map((folder) =>
        resolve(
          folder,
          word.replace(/^(~|\$HOME|\$\{HOME\})(?=\/|$)/, () => context.userHome),
        ),
      ),
  };

  const parts = line.commands.map((command) => {
    const judgement =
      judgeRisk(command, context, surroundings) ??
      byMode ??
      judgeByRules(command, context, surroundings, folders.length);
    if (command.words[0] === "cd")
      folders = [...new Set([...surroundings.resolve(command.words[1] ?? "~"), ...folders])].slice(0, MOST_FOLDERS);
    return { text: command.text, ...judgement };
  });
  const whole = line.writesTo.flatMap(surroundings.resolve).some(isDisk)
    ? REFUSED_DISK
    : (byMode ?? judgeForm(source, line));
  const all: Judgement[] = [...(whole ? [whole] : []), ...parts];
  const { action, reason, danger } = all.toSorted((a, b) => severity(b) - severity(a))[0] as Judgement;

  // "Always" is offered only when the saved rules would let this very line through.
  const deciding = all.filter((judgement) => judgement.action === action);
  const offered = action !== "ask" || deciding.every((judgement) => judgement.reason === "noRule");
  const rules = offered ? [...new Set(deciding.flatMap((judgement) => judgement.rules ?? []))] : [];
  return { action, reason, danger, parts, sandboxed: confined && !outsideSandbox, ...(rules.length > 0 && { rules }) };
}

const severity = ({ action, reason }: Judgement): number =>
  ({ allow: 0, ask: 10, deny: 20 })[action] +
  (reason === "dangerous" ? 2 : reason === "harmless" || reason === "noRule" ? 0 : 1);

function judgeByMode({ mode }: PolicyContext, confined: boolean, outsideSandbox: boolean): Judgement | undefined {
  if (mode === "full") return { action: "allow", reason: "fullMode" };
  if (mode === "plan") return { action: "ask", reason: "planMode" };
  if (mode === "auto" && outsideSandbox) return { action: "ask", reason: "leavesSandbox" };
  return confined ? { action: "allow", reason: "sandbox" } : undefined;
}

function judgeForm(source: string, { plain, commands }: CommandLine): Judgement | undefined {
  if (source.search(HIDDEN_CHARACTERS) >= 0) return { action: "ask", reason: "hiddenCharacters" };
  return plain && commands.length > 0 ? undefined : { action: "ask", reason: "notLiteral" };
}

function judgeByRules(
  { words, literal, redirects }: SimpleCommand,
  context: PolicyContext,
  { resolve }: Surroundings,
  folders: number,
): Judgement {
  if (!literal) return { action: "ask", reason: "notLiteral" };
  if (redirects) return { action: "ask", reason: "redirection" };
  if (words[0] === "cd") {
    const [, target = "-", ...rest] = words;
    const known = !target.startsWith("-") && rest.length === 0 && folders < MOST_FOLDERS;
    const inside = known && resolve(target).every((path) => isInside(context.realPath(path), context.workspace));
    return inside ? { action: "allow", reason: "harmless" } : { action: "ask", reason: "outside" };
  }
  const rule = context.allow.find((candidate) => covers(candidate, words));
  return rule
    ? { action: "allow", reason: "rule", rules: [rule] }
    : { action: "ask", reason: "noRule", rules: [ruleFor(words)] };
}

function judgeRisk(
  command: SimpleCommand,
  { mode, deny }: PolicyContext,
  surroundings: Surroundings,
): Judgement | undefined {
  const { commands, writesTo } = unwrap(command.words);
  if (writesTo.some(isDisk)) return REFUSED_DISK;
  const threats = [command, ...commands].flatMap(
    (inner) => threatIn(inner.words, surroundings) ?? downloadThreat(inner) ?? [],
  );
  const refused = threats.find((threat) => threat.refused);
  if (refused) return { action: "deny", reason: "refused", danger: refused.danger };
  const rule = deny.find((candidate) => [command, ...commands].some(({ words }) => forbids(candidate, words)));
  if (rule) return { action: "deny", reason: "denyRule", rules: [rule] };
  return threats[0] && mode !== "full" ? { action: "ask", reason: "dangerous", danger: threats[0].danger } : undefined;
}

type Inner = Pick<SimpleCommand, "words" | "fedBy">;

/** Everything that `words` runs through wrappers such as `env`, `xargs` and `sh -c`. */
function unwrap(words: string[], depth = 0): { commands: Inner[]; writesTo: string[] } {
  const layers = (depth < DEEPEST_WRAPPING ? wrappedBy(words) : []).flatMap((inner) => {
    const layer =
      typeof inner === "string" ? parseCommandLine(inner) : { commands: [{ words: inner, fedBy: [] }], writesTo: [] };
    return [layer, ...layer.commands.map((command) => unwrap(command.words, depth + 1))];
  });
  return {
    commands: layers.flatMap((layer): Inner[] => layer.commands),
    writesTo: layers.flatMap((layer) => layer.writesTo),
  };
}

function downloadThreat({ words, fedBy }: Inner): Threat | undefined {
  const layersOf = (outer: string[]): string[][] => [outer, ...unwrap(outer).commands.map((inner) => inner.words)];
  const downloads = fedBy
    .flatMap((feeder) => layersOf(feeder.words))
    .some((layer) => /^(curl|wget)$/.test(programOf(layer)));
  // `curl … | python -m json.tool` only reads the download; a bare interpreter runs it.
  const runsInput = (layer: string[]): boolean =>
    isShell(programOf(layer)) || (isInterpreter(programOf(layer)) && layer.slice(1).every((arg) => arg === "-"));
  return downloads && layersOf(words).some(runsInput) ? { danger: "download" } : undefined;
}
