import type { Judgement, Verdict } from "../core/approval.ts";
import type { CommandEffect } from "../core/tool.ts";
import type { Platform } from "../util/paths.ts";
import { hasHiddenCharacters } from "../util/text.ts";
import { type CommandLine, parseCommandLine, type SimpleCommand } from "./command-line.ts";
import type { PolicyContext } from "./context.ts";
import { judgeByRules } from "./coverage.ts";
import { findThreat, isDisk, type Threat } from "./dangers.ts";
import { judgeNamedFiles } from "./named-files.ts";
import { mayEndEarly } from "./old-bash.ts";
import { isInWorkspace } from "./paths.ts";
import { forbids, forbidsLine } from "./rules.ts";
import { WorkingFolders } from "./working-folders.ts";
import { findWrappedCommands, isInterpreter, isShell, programOf } from "./wrappers.ts";

const MAX_WRAPPING_DEPTH = 8;
const REFUSED_DISK: Judgement = { action: "deny", reason: "refused", danger: "disk" };

/** Judges each simple command on its own. The line gets the strictest of their judgements. */
export function judgeCommand(effect: CommandEffect, context: PolicyContext): Omit<Verdict, "mode"> {
  const { line: source, outsideSandbox = false, folder = context.workspace } = effect;
  const line = parseCommandLine(source);
  const confined = usesSandbox(context) && context.sandboxReady;
  const elsewhere: Judgement | undefined = isInWorkspace(folder, context)
    ? undefined
    : { action: "ask", reason: "outside" };
  const byMode = judgeByMode(context, confined, outsideSandbox) ?? elsewhere;
  const folders = new WorkingFolders(folder, context.userHome, context.platform);
  const parts = line.commands.map((command, i) => {
    const byRules = byMode ?? judgeByRules(command, context, folders);
    const bySecrets = judgeSecrets(command, context, folders, byRules);
    const byRisk = judgeRisk(command, context, folders, byMode?.reason === "sandbox");
    const judgement = bySecrets?.action === "deny" ? bySecrets : (byRisk ?? bySecrets ?? byRules);
    // If the folder is a symlink, a later `..` leads somewhere else than its name suggests.
    const [entered = ""] = folders.resolve(".");
    if (i === 0 && runsOnlyAfterCd(source) && context.realPath(entered) === entered) folders.settle();
    return { text: command.text, ...judgement };
  });
  const whole = writesToDisk(line.writesTo, folders)
    ? REFUSED_DISK
    : (byMode ?? judgeSyntax(source, line, folders.platform));
  const { words, globs } = line.readsFrom;
  const reading = { words: ["cat", ...words], globs: [undefined, ...globs], input: [], fedBy: [] };
  const byInput = words.length > 0 ? judgeSecrets(reading, context, folders, whole) : undefined;
  const all: Judgement[] = [byInput, judgeWholeLine(source, context), whole, ...parts].filter(
    (each) => each !== undefined,
  );
  const { action, reason, danger, word } = all.toSorted((a, b) => severity(b) - severity(a))[0] as Judgement;

  // "Always" is offered only if the rules that it saves would allow this whole command line.
  const deciding = all.filter((judgement) => judgement.action === action);
  const offered = action !== "ask" || deciding.every((judgement) => judgement.reason === "noRule");
  const rules = offered ? [...new Set(deciding.flatMap((judgement) => judgement.rules ?? []))] : [];
  return {
    action,
    reason,
    danger,
    word,
    parts,
    sandboxed: confined && !outsideSandbox,
    ...(rules.length > 0 && { rules }),
  };
}

/** Whether the line is `cd DIR && …` followed only by `&&` and pipes, so that the rest runs only if `cd` succeeds. */
const runsOnlyAfterCd = (source: string): boolean =>
  /^cd +[\w./][\w./-]* *&&/.test(source) && !/[;\n&]|\|\|/.test(source.replace(/&&|2>&1/g, " "));

const ACTION_WEIGHTS = { allow: 0, ask: 10, deny: 20 };
/** Breaks ties between judgements with the same action. A reason that is not listed has weight 1. */
const REASON_WEIGHTS: Partial<Record<Judgement["reason"], number>> = { harmless: 0, noRule: 0, dangerous: 2 };

const severity = ({ action, reason }: Judgement): number => ACTION_WEIGHTS[action] + (REASON_WEIGHTS[reason] ?? 1);

export const usesSandbox = ({ mode, sandboxChosen }: PolicyContext): boolean =>
  mode === "auto" || (sandboxChosen && mode !== "full");

function judgeByMode(context: PolicyContext, confined: boolean, outsideSandbox: boolean): Judgement | undefined {
  const { mode } = context;
  if (mode === "full") return { action: "allow", reason: "fullMode" };
  if (usesSandbox(context) && outsideSandbox) return { action: "ask", reason: "leavesSandbox" };
  if (confined) return { action: "allow", reason: "sandbox" };
  return mode === "plan" ? { action: "ask", reason: "planMode" } : undefined;
}

function judgeSyntax(
  source: string,
  { plain, commands, substituted }: CommandLine,
  platform: Platform,
): Judgement | undefined {
  if (hasHiddenCharacters(source)) return { action: "ask", reason: "hiddenCharacters" };
  const misread = platform === "darwin" && substituted.some(mayEndEarly);
  return plain && !misread && commands.length > 0 ? undefined : { action: "ask", reason: "notLiteral" };
}

/** Checks deny patterns against the whole line, because a pattern such as `curl * | sh` spans several commands. */
function judgeWholeLine(source: string, { deny }: PolicyContext): Judgement | undefined {
  const rule = deny.find((each) => /[|;&>]/.test(each) && forbidsLine(each, source));
  return rule === undefined ? undefined : { action: "deny", reason: "denyRule", rules: [rule] };
}

/**
 * A command that names a forbidden file is denied in every mode. A command that names a likely secret file needs
 * approval, unless a user's rule or `full` mode allows the command.
 */
function judgeSecrets(
  command: Inner,
  context: PolicyContext,
  folders: WorkingFolders,
  otherwise: Judgement | undefined,
): Judgement | undefined {
  const maySecretAsk =
    otherwise?.reason === "sandbox" || otherwise?.reason === "notLiteral" || otherwise?.reason === "redirection";
  if (!maySecretAsk && context.secret.length === 0) return undefined;
  const objections = unwrap(command).commands.flatMap((inner) => judgeNamedFiles(inner, context, folders) ?? []);
  return objections.find(({ action }) => action === "deny") ?? (maySecretAsk ? objections[0] : undefined);
}

const writesToDisk = (targets: string[], folders: WorkingFolders): boolean =>
  targets.flatMap((target) => folders.resolve(target)).some(isDisk);

/**
 * Checks for dangerous commands and deny rules. It also applies any `cd` to `folders`, because a `cd` may be inside a
 * wrapper.
 */
function judgeRisk(
  command: SimpleCommand,
  context: PolicyContext,
  folders: WorkingFolders,
  sandboxed: boolean,
): Judgement | undefined {
  const { mode, deny } = context;
  const { commands, writesTo } = unwrap(command);
  const threats = commands.flatMap((inner) => {
    const threat = findThreat(inner.words, folders) ?? downloadThreat(inner);
    // The command's paths are fully known only if it has no wrapper and no shell expansion, which could add more paths.
    const isPlain = command.literal && commands.length === 1;
    const isOwn = sandboxed && isPlain && deletesOnlyMadeFolders(threat, context, folders);
    folders.follow(inner.words);
    return threat && !isOwn ? threat : [];
  });
  if (writesToDisk(writesTo, folders)) return REFUSED_DISK;
  const refused = threats.find((threat) => threat.refused);
  if (refused) return { action: "deny", reason: "refused", danger: refused.danger };
  const rule = deny.find((candidate) => commands.some(({ words }) => forbids(candidate, words)));
  if (rule) return { action: "deny", reason: "denyRule", rules: [rule] };
  return threats[0] && mode !== "full" ? { action: "ask", reason: "dangerous", danger: threats[0].danger } : undefined;
}

function deletesOnlyMadeFolders(threat: Threat | undefined, context: PolicyContext, folders: WorkingFolders): boolean {
  const paths = threat?.deletes?.flatMap((word) => (word.includes("..") ? "/" : folders.resolve(word))) ?? [];
  return paths.length > 0 && !folders.lost && paths.every((path) => context.isInMadeFolder?.(context.realPath(path)));
}

type Inner = Pick<SimpleCommand, "words" | "input" | "fedBy">;

/** Returns the command and every command that it runs through wrappers such as `env`, `xargs` and `sh -c`. */
function unwrap(command: Inner, depth = 0): { commands: Inner[]; writesTo: string[] } {
  if (depth > MAX_WRAPPING_DEPTH) throw new Error("too many wrappers to see what runs");
  const layers = findWrappedCommands(command.words, command.input).flatMap((inner) => {
    if (typeof inner !== "string") return unwrap({ words: inner, input: command.input, fedBy: [] }, depth + 1);
    const { commands, writesTo } = parseCommandLine(inner);
    return [{ commands: [], writesTo }, ...commands.map((each) => unwrap(each, depth + 1))];
  });
  return {
    commands: [command, ...layers.flatMap((layer) => layer.commands)],
    writesTo: layers.flatMap((layer) => layer.writesTo),
  };
}

function downloadThreat(command: Inner): Threat | undefined {
  const layersOf = (outer: Inner): string[][] => unwrap(outer).commands.map(({ words }) => words);
  const downloads = command.fedBy.flatMap(layersOf).some((layer) => /^(curl|wget)$/.test(programOf(layer)));
  return downloads && layersOf(command).some(executesStdin) ? { danger: "download" } : undefined;
}

/** `curl … | python -m json.tool` only reads the download; an interpreter with no script of its own runs it. */
function executesStdin(words: string[]): boolean {
  const script = words.slice(1).find((arg) => !/^-./.test(arg)) ?? "-";
  return isShell(programOf(words)) || (isInterpreter(programOf(words)) && /^(-$|[$<]\(|`)/.test(script));
}
