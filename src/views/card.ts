import type { ApprovalRequest, Judgement, Verdict } from "../core/approval.ts";
import { isRisky } from "../core/consent.ts";
import type { ChangedFile, Rehearsal } from "../core/events/changes.ts";
import type { CommandEffect, Effect, FetchEffect, InputEffect, ResolvedPath, Run } from "../core/tool.ts";
import { formatDuration, joined, oneLine, showHidden } from "../util/format.ts";
import { shortPath, withTilde } from "../util/paths.ts";
import { type Language, type Phrase, phraseOf, UserError } from "../util/phrase.ts";
import { showKeys } from "./calls.ts";
import { type Choice, choicesFor, explainChoices, findPreferredKey, generalHints, type Note } from "./card-choices.ts";
import { type Finding, findingsOf } from "./rehearsal.ts";
import { consentTexts, explainJudgement } from "./texts/consent.ts";
import { rehearsalTexts } from "./texts/rehearsal.ts";
import { explainMissingBackups } from "./texts/undo.ts";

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

/** The part of a card that depends on the kind of call. Its `verdicts` follow those of the policy. */
type Body = Pick<Card, "question" | "subject" | "notes"> & Partial<Card>;

/** These reasons add nothing to the question and the status line, so a small screen leaves them out. */
const ROUTINE_REASONS: Judgement["reason"][] = ["noRule", "reviewMode", "planMode"];

/** Makes hidden content visible: invisible characters become escapes, and long runs of whitespace become a count. */
function reveal(text: string, language: Language): string {
  return showHidden(text)
    .replace(/[^\S\n]{17,}/g, (run) => ` ${consentTexts.spaces(run.length)[language]} `)
    .replace(/\n(?:[^\S\n]*\n){2,}/g, (run) => `\n${consentTexts.emptyLines(run.split("\n").length - 2)[language]}\n`);
}

/** Builds the approval card for a request. `folders` are the workspace and the folders added to it. */
export function cardFor(request: ApprovalRequest, folders: string[], language: Language): Card {
  const { verdict, asker } = request;
  const sayWhoAsks = asker?.isAttempt ? consentTexts.attemptAsks : consentTexts.subagentAsks;
  const { verdicts: warnings = [], ...body } = describeEffect(request, folders, language);
  return {
    asker: asker && showHidden(sayWhoAsks(asker.agent, oneLine(asker.task, 120))[language]),
    verdicts: [...listVerdicts(verdict, language), ...warnings],
    risky: isRisky(verdict),
    findings: [],
    later: [],
    hints: [],
    choices: choicesFor(request, language),
    preferred: findPreferredKey(request),
    ...body,
  };
}

function listVerdicts(verdict: Verdict, language: Language): Card["verdicts"] {
  const describe = (judgement: Judgement, text = ""): Card["verdicts"][number] => ({
    text: reveal(text, language),
    why: showHidden(explainJudgement(judgement)[language]),
    action: judgement.action,
    risky: isRisky(judgement),
    isRoutine: judgement.action === "allow" || (ROUTINE_REASONS.includes(judgement.reason) && !judgement.word),
  });
  const parts = listShownParts(verdict);
  const whole = parts.some(({ reason }) => reason === verdict.reason) ? [] : [describe(verdict)];
  return [...parts.map((part) => describe(part, part.text)), ...whole];
}

function listShownParts({ parts = [], reason }: Verdict): NonNullable<Verdict["parts"]> {
  return parts.length > 1 && reason !== "leavesSandbox" ? parts : [];
}

function renderNotes(notes: Note[], language: Language): string[] {
  return notes.flatMap((note) => (note ? showHidden(note[language]) : []));
}

function describeEffect(request: ApprovalRequest, folders: string[], language: Language): Body {
  const { effect } = request;
  switch (effect.kind) {
    case "read":
    case "write":
      return describeFileAccess(effect, request, folders, language);
    case "fetch":
      return describeFetch(effect, request, language);
    case "input":
      return describeInput(effect, request, language);
    default:
      return describeCommandOrTool(request, folders[0] ?? "", language);
  }
}

function describeFileAccess(
  { kind, path, named }: Extract<Effect, ResolvedPath>,
  { verdict, diff, files = [{ path, change: "changed" }] }: ApprovalRequest,
  folders: string[],
  language: Language,
): Body {
  const describeFile = (file: ChangedFile): string => {
    const name = reveal(shortPath(file.path, folders[0] ?? ""), language);
    return file.change === "removed" ? consentTexts.removesFile(name)[language] : name;
  };
  const notes = [
    named !== path && consentTexts.linksTo(reveal(named, language)),
    kind === "write" && diff === undefined && consentTexts.noPreview,
    kind === "read" ? consentTexts.goesToModel : consentTexts.undoable,
    kind === "read" && verdict.reason === "secret" && consentTexts.staysMasked,
  ];
  return {
    question: (kind === "read" ? consentTexts.read : consentTexts.apply)[language],
    subject: files.map(describeFile).join("\n"),
    diff,
    notes: renderNotes(notes, language),
  };
}

function describeFetch({ url, address, from }: FetchEffect, request: ApprovalRequest, language: Language): Body {
  const notes = [
    from !== undefined && consentTexts.redirected(from),
    consentTexts.hostOnce(address ?? new URL(url).host),
    ...explainChoices(request),
  ];
  return {
    question: consentTexts.fetch[language],
    subject: reveal(url, language),
    notes: renderNotes(notes, language),
  };
}

function describeInput(
  { job, program, text, unsent }: InputEffect,
  request: ApprovalRequest,
  language: Language,
): Body {
  const notes = [
    consentTexts.typedInto(job, oneLine(program, 120)),
    unsent !== "" && consentTexts.typedBefore(showKeys(unsent)),
    describeSandboxUse(request),
    request.gaps && explainMissingBackups(request.gaps),
  ];
  return {
    question: consentTexts.type[language],
    subject: reveal(showKeys(text), language),
    notes: renderNotes(notes, language),
  };
}

function describeCommandOrTool(request: ApprovalRequest, workspace: string, language: Language): Body {
  const { effect, verdict, tool, args, gaps, later = [], noRehearsal } = request;
  const command = effect.kind === "command" ? effect : undefined;
  const { folder = workspace, timeout, background, interactive } = command ?? {};
  const toWarnings = (note: Note, risky: boolean): Card["verdicts"] =>
    renderNotes([note], language).map((why) => ({ text: "", why, action: "ask", risky }));
  const folderNote = consentTexts.folder(withTilde(folder));
  const place = [
    folder !== workspace && folderNote,
    describeSandboxUse(request),
    timeout !== undefined && consentTexts.timeout(formatDuration(timeout * 1000)),
  ];
  const namesSecretFile = [verdict, ...listShownParts(verdict)].some(({ reason }) => reason === "secret");
  const notes = [namesSecretFile && consentTexts.staysMasked, ...explainChoices(request)];
  const hints = [
    ...generalHints(request),
    folder === workspace && folderNote,
    !gaps?.off && consentTexts.undoCovers,
    noRehearsal,
  ];
  const laterLines = later.map((each) => describeLaterCommand(each.effect, language));
  return {
    verdicts: [
      ...toWarnings(background && (interactive ? consentTexts.interactive : consentTexts.background), false),
      ...toWarnings(gaps && explainMissingBackups(gaps), true),
    ],
    question: (command ? consentTexts.run : consentTexts.use)[language],
    subject: reveal(command?.line ?? `${tool} ${JSON.stringify(args, null, 2)}`, language),
    later: later.length > 0 ? [consentTexts.later[language], ...laterLines] : [],
    notes: [joined(renderNotes(place, language)), ...renderNotes(notes, language)],
    hints: renderNotes(hints, language),
  };
}

function describeLaterCommand({ line, folder, background }: CommandEffect, language: Language): string {
  const notes = [folder !== undefined && consentTexts.folder(withTilde(folder)), background && consentTexts.background];
  return joined([reveal(line, language), ...renderNotes(notes, language)]);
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
