import { type Answer, type ApprovalRequest, listOpened, type SandboxGrants } from "../core/approval.ts";
import { isRisky } from "../core/consent.ts";
import { withTilde } from "../util/paths.ts";
import { compose, type Language, type Phrase } from "../util/phrase.ts";
import { consentTexts, showRules } from "./texts/consent.ts";
import { rehearsalTexts } from "./texts/rehearsal.ts";

/** One way to answer. A choice that needs more input from the user has a `prompt` instead of an `answer`. */
export interface Choice {
  key: string;
  label: string;
  answer?: Answer;
  prompt?: "edit" | "tell" | "rehearse" | "details";
  /** The choice allows more than this one call, so the user must have seen the whole card first. */
  reaches?: true;
}

export type Note = Phrase | false | undefined;

export function choicesFor(
  { effect, verdict, sandbox, rehearse, later = [] }: ApprovalRequest,
  language: Language,
): Choice[] {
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
      choice("s", opensAnything(sandbox) ? consentTexts.open : confine, {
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

export function findPreferredKey({ verdict, sandbox }: ApprovalRequest): string {
  const risky = isRisky(verdict);
  const staysInside = sandbox && (!risky || opensAnything(sandbox)) && !sandbox.withoutCopy;
  if (staysInside) return "s";
  return risky ? "n" : "y";
}

export function explainChoices({ verdict, sandbox }: ApprovalRequest): Note[] {
  const opens = sandbox && opensAnything(sandbox);
  const rules = sandbox?.hosts.length ? sandbox.hosts : verdict.rules;
  return [
    opens ? compose((language) => consentTexts.wouldOpen(namesOf(sandbox, language))[language]) : undefined,
    rules && consentTexts.wouldSave(showRules(rules)),
  ];
}

export const generalHints = ({ verdict, sandbox, noSandbox }: ApprovalRequest): Note[] => [
  !sandbox?.hosts.length && verdict.rules?.some((rule) => rule.startsWith("like:")) && consentTexts.safeArguments,
  sandbox &&
    !opensAnything(sandbox) &&
    verdict.reason !== "leavesSandbox" &&
    (verdict.mode === "plan" ? consentTexts.wouldOnlyRead : consentTexts.wouldConfine),
  noSandbox && consentTexts.noSandbox,
];

export function namesOf(
  { hosts, folders, readable = [], withoutCopy = [] }: SandboxGrants,
  language: Language = "en",
): string {
  const marked = [...readable.map(consentTexts.readOnly), ...withoutCopy.map(consentTexts.withoutUndo)];
  const names = [...hosts.map((rule) => rule.replace("host:", "")), ...folders.map(withTilde)];
  return [...names, ...marked.map((phrase) => phrase[language])].join(", ");
}

const opensAnything = (grants: SandboxGrants): boolean => listOpened(grants).length > 0;
