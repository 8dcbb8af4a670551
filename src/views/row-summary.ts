import type { Changes, Usage } from "../core/events.ts";
import { isUsersFile } from "../core/events.ts";
import { printable } from "../core/text.ts";
import { explainDecision } from "../i18n/consent.ts";
import { summarizeFailure } from "../i18n/failures.ts";
import { formatDuration, formatTokens, joined, oneLine } from "../i18n/format.ts";
import { hooks } from "../i18n/hooks.ts";
import type { Language } from "../i18n/phrase.ts";
import { explainObstacle, rehearsal } from "../i18n/rehearsal.ts";
import { review } from "../i18n/review.ts";
import { CACHE_BREAKS, ENDINGS, STATUSES, trace } from "../i18n/trace.ts";
import { diffSize } from "./diff.ts";
import { endingOf } from "./rehearsal.ts";
import type { Row, RowOf, RowStatus, Totals } from "./rows.ts";

/** A row in a few words, for every form that the trace takes. */
export interface Summary {
  name: string;
  /** What it was about. */
  target: string;
  /** What came of it, most telling first. */
  facts: string[];
}

/** Each status has a shape of its own, so that none is told by colour alone. */
export const MARKS: Record<RowStatus, string> = {
  ok: "✓",
  failed: "✗",
  denied: "⊘",
  cancelled: "■",
  queued: "·",
  waiting: "?",
  running: "●",
};

const NAMED_FILES = 3;

export function summarize(row: Row, language: Language, now: number): Summary {
  const { name, target = "", facts = [] } = partsOf(row, language, now);
  const clean = (text: string): string => printable(oneLine(text, 600));
  const all = [row.undoneBy && trace.undone[language], ...facts];
  return { name: clean(name), target: clean(target), facts: all.flatMap((fact) => (fact ? clean(fact) : [])) };
}

/** A row as one line of plain text. */
export function rowLine(row: Row, language: Language): string {
  const { name, target, facts } = summarize(row, language, row.at);
  if (row.kind === "turn") return `› ${joined([name, target, ...facts])}`;
  const step = row.kind === "model" && !row.request.summary ? String(row.step) : "";
  const status = row.kind === "call" && row.status !== "ok" && STATUSES[row.status][language];
  const nesting = row.within ? `  #${row.within.number} ` : "";
  return `${nesting}${MARKS[row.status]} ${step.padStart(2)} ${name}  ${joined([target, status, ...facts, timeOf(row)])}`;
}

/** The heading of an opened row. What a cut line must not lose comes first. */
export function rowTitle(row: Row, language: Language): string {
  const { name, target, facts } = summarize(row, language, row.at);
  if (row.kind === "turn") return joined([name, ...facts]);
  const status = row.kind === "call" && STATUSES[row.status][language];
  return `${MARKS[row.status]} ${joined([name, status, timeOf(row), ...(row.kind === "call" ? [...facts, target] : [])])}`;
}

const timeOf = (row: Row): string | false =>
  row.ms !== undefined && !["compaction", "undo", "review"].includes(row.kind) && formatDuration(row.ms);

type Parts = { name: string; target?: string; facts?: (string | false | undefined | 0)[] };

function partsOf(row: Row, language: Language, now: number): Parts {
  switch (row.kind) {
    case "turn": {
      const { text, brief, steering, step } = row.message;
      const name = steering ? "+" : (step ? trace.workflowStep(step) : trace.turn(row.number))[language];
      return {
        name,
        target: text || (brief && trace.fromReins[language]),
      };
    }
    case "model":
      return modelParts(row, language);
    case "call":
      return callParts(row, language);
    case "hook":
      return hookParts(row, language);
    case "rehearsal": {
      const { total, obstacles } = row.event;
      const facts = [
        trace.filesChanged(total - row.event.files.filter((file) => !isUsersFile(file)).length)[language],
        ...obstacles.map((each) => explainObstacle(each)[language]),
      ];
      return { name: rehearsal.name[language], target: endingOf(row.event, language), facts };
    }
    case "review": {
      const { action, path, line, comment } = row.event;
      return { name: review.actions[action]?.[language] ?? action, target: `${path}:${line}`, facts: [comment] };
    }
    case "approval":
      return {
        name: trace.approval[language],
        target: (row.decision ? explainDecision(row.decision) : STATUSES[row.status])[language],
      };
    case "retry": {
      const { change, failure, waitMs } = row.event;
      const left =
        row.ms === undefined &&
        !change &&
        trace.countdown(Math.max(0, Math.ceil((row.at + waitMs - now) / 1000)))[language];
      return {
        name: trace.retry[language],
        target: change
          ? (change === "window" ? trace.makingRoom : trace.trying(change))[language]
          : left || summarizeFailure(failure)[language],
      };
    }
    case "compaction":
      return {
        name: trace.compaction[language],
        target: `${formatTokens(row.event.before)} → ${formatTokens(row.event.after)}`,
      };
    case "undo":
      return { name: trace[row.event.type][language], target: row.message };
    case "end":
      return { name: (ENDINGS[row.event.reason] ?? ENDINGS.error)[language], facts: totalFacts(row.totals, language) };
  }
}

function modelParts({ request, reply, usage, failure, cacheMiss }: RowOf<"model">, language: Language): Parts {
  const tokens = usage?.input === undefined ? `~${formatTokens(request.tokens)}` : flow(usage);
  return {
    name: (request.summary ? trace.summary : trace.model)[language],
    target: failure ? summarizeFailure(failure)[language] : tokens,
    facts: [
      usage?.cached && trace.cached(formatTokens(usage.cached))[language],
      reply?.firstTokenMs !== undefined && trace.firstToken(formatDuration(reply.firstTokenMs))[language],
      cacheMiss && trace.cacheMiss(CACHE_BREAKS[cacheMiss])[language],
      reply?.cut === "length" && trace.cutOff[language],
    ],
  };
}

const flow = ({ input = 0, output = 0 }: Usage): string => `${formatTokens(input)} → ${formatTokens(output)}`;

export function changedFilesLine({ files, total }: Changes, most: number): string {
  const names = files.slice(0, most).map(({ path }) => oneLine(path));
  return printable(`✎ ${names.join(", ")}${total > names.length ? ` +${total - names.length}` : ""}`);
}

function callParts(row: RowOf<"call">, language: Language): Parts {
  const { call, target, subagent } = row;
  const facts = callFacts(row, language) ?? [];
  if (!subagent) return { name: call.name, target, facts };
  const { number, agent, steps, input } = subagent;
  const spent = [steps && trace.steps(steps)[language], input && flow(subagent)];
  return { name: call.name, target: `#${number} ${agent}: ${target}`, facts: [...facts, ...spent] };
}

function hookParts({ event, result, changes }: RowOf<"hook">, language: Language): Parts {
  const objected = result?.status === "objected" && hooks.objected[language];
  return {
    name: hooks.hook[language],
    target: event.command,
    facts: [
      result?.problem?.[language] || objected || (result?.exitCode && trace.exit(result.exitCode)[language]),
      changes && changes.total > 0 && changedFilesLine(changes, NAMED_FILES),
      changes?.uncovered && trace.uncovered[language],
      event.on,
    ],
  };
}

function callFacts({ result, decision, changes }: RowOf<"call">, language: Language): Parts["facts"] {
  return [
    result?.diff && diffSize(result.diff),
    result?.count && trace.count(result.count.n, result.count.unit)[language],
    result?.exitCode && trace.exit(result.exitCode)[language],
    result?.status === "failed" && !result.exitCode && oneLine(result.text.replace(/^failed: /, ""), 120),
    decision?.allowed === false && decision.by !== "user" && explainDecision(decision)[language],
    result?.masked && trace.masked[language],
    changes?.byCommand && changes.total > 0 && changedFilesLine(changes, NAMED_FILES),
    changes?.headMoved && trace.headMoved[language],
    changes?.uncovered && trace.uncovered[language],
    decision?.allowed && decision.sandboxed && trace.sandboxed[language],
  ];
}

function totalFacts({ steps, ms, files, ...usage }: Totals, language: Language): Parts["facts"] {
  // Rounded down, or the parts could seem to be more than the whole.
  const part = (time: number): string =>
    formatDuration(time < 1000 ? time : time - (time % (time < 60_000 ? 100 : 1000)));
  return [
    steps && trace.steps(steps)[language],
    trace.inModel(part(ms.model))[language],
    ms.call && trace.inTools(part(ms.call))[language],
    ms.approval && trace.inWaiting(part(ms.approval))[language],
    ms.retry && trace.inRetries(part(ms.retry))[language],
    usage.input && flow(usage),
    files.size && trace.filesChanged(files.size)[language],
  ];
}
