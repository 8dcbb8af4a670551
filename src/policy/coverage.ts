import type { Judgement } from "../core/approval.ts";
import type { SimpleCommand } from "./command-line.ts";
import type { PolicyContext } from "./context.ts";
import { Unusual } from "./flags.ts";
import { classifyCommand, isHarmlessAssignment } from "./intents.ts";
import { isInWorkspace } from "./paths.ts";
import { Reach } from "./reach.ts";
import { covers, exactRule, isExact, likeRule } from "./rules.ts";
import type { WorkingFolders } from "./working-folders.ts";
import { runsItsInput } from "./wrappers.ts";

/** Whether the user's rules cover one simple command and, if they do not, which rule would. */
export function judgeByRules(command: SimpleCommand, context: PolicyContext, folders: WorkingFolders): Judgement {
  const { literal, redirects, assignments, globs, input, fedBy } = command;
  if (!literal) return { action: "ask", reason: "notLiteral" };
  const assignment = assignments.find((each) => !isHarmlessAssignment(each));
  if (assignment !== undefined) return { action: "ask", reason: "variable", word: assignment.split("=")[0] };
  if (redirects) return { action: "ask", reason: "redirection" };
  if (command.words[0] === "cd") return judgeCd(command, context, folders);

  const reach = new Reach(context, folders);
  const expanded = command.words.map((word, i) => (globs[i] === undefined ? [word] : reach.expand(globs[i], word)));
  const objection = expanded.find((each): each is Judgement => !Array.isArray(each));
  if (objection) return objection;
  const words = expanded.filter((each) => Array.isArray(each)).flat();
  const intent = classifyCommand(words, reach.isFile);

  // A rule for the exact command does not cover its here-document, which could be a whole program.
  const hasUnseenPart = input.length > 0 && intent instanceof Unusual;
  const rule = context.allow.find((each) => covers(each, command) && !(hasUnseenPart && isExact(each)));
  if (rule) return { action: "allow", reason: "rule", rules: [rule] };

  if (intent instanceof Unusual) {
    if (hasUnseenPart || runsItsInput(words, fedBy.length > 0)) return { action: "ask", reason: "runsInput" };
    const exact: Judgement = { action: "ask", reason: "noRule", word: intent.word, rules: [exactRule(command)] };
    return reach.ofAnyWords(words.slice(1)) ?? exact;
  }
  const needed = intent.rules.map(likeRule);
  const missing = needed.filter((each) => !context.allow.includes(each));
  const byRules: Judgement =
    missing.length > 0
      ? { action: "ask", reason: "noRule", rules: missing }
      : { action: "allow", reason: "rule", rules: needed };
  return reach.ofIntent(intent) ?? byRules;
}

function judgeCd({ words, globs }: SimpleCommand, context: PolicyContext, folders: WorkingFolders): Judgement {
  const [, target = "-", ...rest] = words;
  const known = !target.startsWith("-") && rest.length === 0 && !globs.some(Boolean) && !folders.lost;
  const inside = known && folders.resolve(target).every((path) => isInWorkspace(context.realPath(path), context));
  return inside ? { action: "allow", reason: "harmless" } : { action: "ask", reason: "outside" };
}
