import { isRisky } from "../core/consent.ts";
import type { ChangedFile, Rehearsal } from "../core/events/changes.ts";
import type { Answer, ApprovalRequest, CommandEffect, Judgement, Run, SandboxGrants } from "../core/tool.ts";
import { formatDuration, joined, oneLine } from "../util/format.ts";
import { isInside, shortPath, withTilde } from "../util/paths.ts";
import { compose, type Language, type Phrase, phraseOf, UserError } from "../util/phrase.ts";
import { codePointOf, replaceHidden } from "../util/text.ts";
import { showKeys } from "./calls.ts";
import { type Finding, findingsOf } from "./rehearsal.ts";
import { consentTexts, explainJudgement, showRules } from "./texts/consent.ts";
import { rehearsalTexts } from "./texts/rehearsal.ts";
import { explainMissingBackups } from "./texts/undo.ts";

/** One way to answer. A choice that needs more input from the user has a `prompt` instead of an `answer`. */
export interface Choice {
  key: string;
  label: string;
  answer?: Answer;
  prompt?: "edit" | "tell" | "rehearse" | "details";
  /** The choice allows more than this one call, so the user must have seen the whole card first. */
  reaches?: true;
}

/** All that the user needs in order to answer an approval, ready to be shown. */
export interface Card {
  question: string;
  /** Names the subagent that made the call, if a subagent did. */
  asker?: string;
  /** Exactly what will run or be opened. */
  subject: string;
  /** `text` is empty if the verdict is about the whole command rather than one part of it. */
  verdicts: { text: string; why: string; action: Judgement["action"]; risky: boolean; isRoutine?: boolean }[];
  diff?: string;
  /** What the command did in a rehearsal (a trial run in a throwaway copy), or why it could not be rehearsed. */
  findings: Finding[];
  /** A heading, followed by the later commands of the same reply. */
  later: string[];
  notes: string[];
  /** General notes that are the same on every card. A tall screen shows each once, and a small screen none. */
  hints: string[];
  risky: boolean;
  choices: Choice[];
  /** The key of the choice that Enter selects. */
  preferred: string;
}

/** These reasons add nothing to the question and the status line, so a small screen leaves them out. */
const ROUTINE_REASONS: Judgement["reason"][] = ["noRule", "reviewMode", "planMode"];

type Note = Phrase | false | undefined;

/** Makes hidden content visible: invisible characters become escapes, and long runs of whitespace become a count. */
function reveal(text: string, language: Language): string {
  return showHidden(text)
    .replace(/[^\S\n]{17,}/g, (run) => ` ${consentTexts.spaces(run.length)[language]} `)
    .replace(/\n(?:[^\S\n]*\n){2,}/g, (run) => `\n${consentTexts.emptyLines(run.split("\n").length - 2)[language]}\n`);
}

export const showHidden = (text: string): string => replaceHidden(text, (char) => `⟨${codePointOf(char)}⟩`);

export function namesOf(
  { hosts, folders, readable = [], withoutCopy = [] }: SandboxGrants,
  language: Language = "en",
): string {
  const marked = [...readable.map(consentTexts.readOnly), ...withoutCopy.map(consentTexts.withoutUndo)];
  const names = [...hosts.map((rule) => rule.replace("host:", "")), ...folders.map(withTilde)];
  return [...names, ...marked.map((phrase) => phrase[language])].join(", ");
}

/** Builds the approval card for a request. `folders` are the workspace and the folders added to it. */
export function cardFor(request: ApprovalRequest, folders: string[], language: Language): Card {
  const { effect, verdict, diff, tool, args, gaps, sandbox, later = [], asker } = request;
  const [workspace = ""] = folders;
  const sayWhoAsks = asker?.isAttempt ? consentTexts.attemptAsks : consentTexts.subagentAsks;
  const judged = (judgement: Judgement, text = ""): Card["verdicts"][number] => ({
    text: reveal(text, language),
    why: showHidden(explainJudgement(judgement)[language]),
    action: judgement.action,
    risky: isRisky(judgement),
    isRoutine: judgement.action === "allow" || (ROUTINE_REASONS.includes(judgement.reason) && !judgement.word),
  });
  const parts = verdict.parts && verdict.parts.length > 1 && verdict.reason !== "leavesSandbox" ? verdict.parts : [];
  const whole = parts.some(({ reason }) => reason === verdict.reason) ? [] : [judged(verdict)];
  const risky = isRisky(verdict);
  const staysInside = sandbox && (!risky || namesOf(sandbox)) && !sandbox.withoutCopy;
  const fallbackKey = risky ? "n" : "y";
  const common = {
    asker: asker && showHidden(sayWhoAsks(asker.agent, oneLine(asker.task, 120))[language]),
    verdicts: [...parts.map((part) => judged(part, part.text)), ...whole],
    risky,
    findings: [],
    later: [],
    hints: [],
    choices: choicesFor(request, language),
    preferred: staysInside ? "s" : fallbackKey,
  };
  const renderNotes = (notes: Note[]): string[] => notes.flatMap((note) => (note ? showHidden(note[language]) : []));

  if (effect.kind === "read" || effect.kind === "write") {
    const { kind, path, named } = effect;
    const describeFile = (file: ChangedFile): string => {
      const name = reveal(shortPath(file.path, workspace), language);
      return file.change === "removed" ? consentTexts.removesFile(name)[language] : name;
    };
    const undo = folders.some((folder) => isInside(path, folder)) ? consentTexts.undoable : consentTexts.notUndoable;
    return {
      ...common,
      question: (kind === "read" ? consentTexts.read : consentTexts.apply)[language],
      subject: (request.files ?? [{ path, change: "changed" }]).map(describeFile).join("\n"),
      diff,
      notes: renderNotes([
        named !== path && consentTexts.linksTo(reveal(named, language)),
        kind === "write" && diff === undefined && consentTexts.noPreview,
        kind === "read" ? consentTexts.goesToModel : undo,
        kind === "read" && verdict.reason === "secret" && consentTexts.staysMasked,
      ]),
    };
  }
  if (effect.kind === "fetch") {
    const host = effect.address ?? new URL(effect.url).host;
    const notes = renderNotes([
      effect.from !== undefined && consentTexts.redirected(effect.from),
      consentTexts.hostOnce(host),
      ...whatAnswersGive(request),
    ]);
    return { ...common, question: consentTexts.fetch[language], subject: reveal(effect.url, language), notes };
  }
  if (effect.kind === "input") {
    const notes = renderNotes([
      consentTexts.typedInto(effect.job, oneLine(effect.program, 120)),
      effect.unsent !== "" && consentTexts.typedBefore(showKeys(effect.unsent)),
      describeSandboxUse(request),
      gaps && explainMissingBackups(gaps),
    ]);
    return {
      ...common,
      question: consentTexts.type[language],
      subject: reveal(showKeys(effect.text), language),
      notes,
    };
  }
  const command = effect.kind === "command" ? effect : undefined;
  const toWarnings = (note: Note, isRiskyNote: boolean): Card["verdicts"] =>
    renderNotes([note]).map((why) => ({ text: "", why, action: "ask", risky: isRiskyNote }));
  const folder = consentTexts.folder(withTilde(command?.folder ?? workspace));
  const isInWorkspace = (command?.folder ?? workspace) === workspace;
  const place = renderNotes([
    !isInWorkspace && folder,
    describeSandboxUse(request),
    command?.timeout !== undefined && consentTexts.timeout(formatDuration(command.timeout * 1000)),
  ]);
  const namesSecretFile = [verdict, ...parts].some(({ reason }) => reason === "secret");
  const laterLine = ({ line, folder, background }: CommandEffect): string =>
    joined([
      reveal(line, language),
      ...renderNotes([
        folder !== undefined && consentTexts.folder(withTilde(folder)),
        background && consentTexts.background,
      ]),
    ]);
  return {
    ...common,
    verdicts: [
      ...common.verdicts,
      ...toWarnings(
        command?.background && (command.interactive ? consentTexts.interactive : consentTexts.background),
        false,
      ),
      ...toWarnings(gaps && explainMissingBackups(gaps), true),
    ],
    question: (command ? consentTexts.run : consentTexts.use)[language],
    subject: reveal(command?.line ?? `${tool} ${JSON.stringify(args, null, 2)}`, language),
    later: later.length > 0 ? [consentTexts.later[language], ...later.map((each) => laterLine(each.effect))] : [],
    notes: [joined(place), ...renderNotes([namesSecretFile && consentTexts.staysMasked, ...whatAnswersGive(request)])],
    hints: renderNotes([
      isInWorkspace && folder,
      ...generalHints(request),
      !gaps?.off && consentTexts.undoCovers,
      request.noRehearsal,
    ]),
  };
}

/** Returns the card with the rehearsal's findings, or with the reason why it failed. Throws only on an interrupt. */
export async function rehearseFor(
  card: Card,
  request: ApprovalRequest,
  run: Omit<Run, "sandboxed">,
  language: Language,
): Promise<{ card: Card; rehearsal?: Rehearsal }> {
  try {
    if (!request.rehearse) throw new UserError(request.noRehearsal ?? rehearsalTexts.linuxOnly);
    const rehearsal = await request.rehearse(run);
    return { card: withRehearsal(card, rehearsal, request, language), rehearsal };
  } catch (error) {
    run.signal.throwIfAborted();
    return { card: { ...card, findings: [{ kind: "warning", text: phraseOf(error)[language] }] } };
  }
}

/** Adds the findings to the card, and drops the general hints to make room for them. */
function withRehearsal(card: Card, rehearsal: Rehearsal, { gaps }: ApprovalRequest, language: Language): Card {
  const details: Choice = { key: "d", label: rehearsalTexts.details[language], prompt: "details" };
  const hasDetails = rehearsal.files.length > 0 || rehearsal.output !== "";
  const replacement = hasDetails ? [details] : [];
  const isAtRisk = rehearsal.files.some(({ change }) => change !== "added");
  return {
    ...card,
    findings: findingsOf(rehearsal, language),
    hints: isAtRisk && !gaps?.off && !gaps?.skippedCount ? [rehearsalTexts.undoCovers[language]] : [],
    choices: card.choices.flatMap((choice) => (choice.prompt === "rehearse" ? replacement : choice)),
  };
}

/**
 * Says whether the command runs in the sandbox. If the card also offers the sandbox, this names the answer that runs
 * without it.
 */
function describeSandboxUse({ verdict, sandbox }: ApprovalRequest): Phrase {
  if (verdict.sandboxed) return consentTexts.sandboxed;
  return sandbox ? consentTexts.yesIsUnsandboxed : consentTexts.unsandboxed;
}

function whatAnswersGive({ verdict, sandbox }: ApprovalRequest): Note[] {
  const opens = sandbox && namesOf(sandbox);
  const rules = sandbox?.hosts.length ? sandbox.hosts : verdict.rules;
  return [
    opens ? compose((language) => consentTexts.wouldOpen(namesOf(sandbox, language))[language]) : undefined,
    rules && consentTexts.wouldSave(showRules(rules)),
  ];
}

const generalHints = ({ verdict, sandbox, noSandbox }: ApprovalRequest): Note[] => [
  !sandbox?.hosts.length && verdict.rules?.some((rule) => rule.startsWith("like:")) && consentTexts.safeArguments,
  sandbox &&
    !namesOf(sandbox) &&
    verdict.reason !== "leavesSandbox" &&
    (verdict.mode === "plan" ? consentTexts.wouldOnlyRead : consentTexts.wouldConfine),
  noSandbox && consentTexts.noSandbox,
];

function choicesFor({ effect, verdict, sandbox, rehearse, later = [] }: ApprovalRequest, language: Language): Choice[] {
  const yes = { allowed: true };
  const choice = (key: string, label: Phrase, rest: Partial<Choice>): Choice => ({
    key,
    label: label[language],
    ...rest,
  });
  const savesHosts = Boolean(sandbox?.hosts.length);
  const always: Answer = { ...yes, always: true, ...(savesHosts && { sandbox: true }) };
  const confine = verdict.mode === "plan" ? consentTexts.readOnlySandbox : consentTexts.sandbox;
  const choices = [
    sandbox &&
      choice("s", namesOf(sandbox) ? consentTexts.open : confine, {
        answer: { ...yes, sandbox: true },
        reaches: true,
      }),
    choice("y", verdict.reason === "leavesSandbox" ? consentTexts.outside : consentTexts.yes, { answer: yes }),
    later.length > 0 &&
      verdict.reason !== "reviewMode" &&
      choice("l", consentTexts.all(later.length + 1), { answer: { ...yes, all: true }, reaches: true }),
    verdict.reason === "reviewMode" &&
      choice("l", consentTexts.restOfEdits, { answer: { ...yes, all: true }, reaches: true }),
    (savesHosts || verdict.rules !== undefined) && choice("a", consentTexts.always, { answer: always, reaches: true }),
    rehearse && choice("r", rehearsalTexts.rehearse, { prompt: "rehearse" }),
    effect.kind === "command" && choice("e", consentTexts.edit, { prompt: "edit" }),
    choice("n", consentTexts.no, { answer: { allowed: false } }),
    choice("t", consentTexts.tell, { prompt: "tell" }),
  ];
  return choices.filter((each) => typeof each === "object");
}

/** The card as plain text. */
export const cardText = ({ asker, subject, verdicts, diff, findings, later, notes, hints }: Card): string =>
  [
    ...(asker ? [asker] : []),
    subject,
    ...verdicts.map(({ text, why }) => `  ${joined([text, why])}`),
    ...(diff ? [showHidden(diff.replaceAll("\r\n", "\n"))] : []),
    ...findings.map(({ kind, label, text }) => `  ${kind === "output" ? "| " : ""}${label ? `${label} ` : ""}${text}`),
    ...later.map((line, i) => `${i > 0 ? "    " : "  "}${line}`),
    ...[...notes, ...hints].map((note) => `  ${note}`),
  ].join("\n");
