import type { Changes } from "../core/events/changes.ts";
import { isUsersFile, joinRenames } from "../core/events/changes.ts";
import type { Usage } from "../core/events/reply.ts";
import { formatDuration, formatNames, formatTokens, joined, oneLine } from "../util/format.ts";
import type { Language } from "../util/phrase.ts";
import { printable } from "../util/text.ts";
import { diffSize } from "./diff.ts";
import { formatVerdict } from "./receipt.ts";
import { endingOf } from "./rehearsal.ts";
import type { Row, RowOf, RowStatus, Totals } from "./rows.ts";
import { explainDecision } from "./texts/consent.ts";
import { summarizeFailure } from "./texts/failures.ts";
import { hooksTexts } from "./texts/hooks.ts";
import { receiptTexts } from "./texts/receipt.ts";
import { explainObstacle, rehearsalTexts } from "./texts/rehearsal.ts";
import { reviewTexts } from "./texts/review.ts";
import { CACHE_BREAKS, ENDINGS, STATUSES, traceTexts } from "./texts/trace.ts";

/** A short summary of a trace row, shared by the screen, the printed trace and the exports. */
export interface Summary {
  name: string;
  /** What the step acted on, such as a path or a command. */
  target: string;
  /** The step's results, the most important first. */
  facts: string[];
}

/** Each status has its own symbol, so that users need not rely on colour. */
export const MARKS: Record<RowStatus, string> = {
  ok: "✓",
  failed: "✗",
  denied: "⊘",
  cancelled: "■",
  queued: "·",
  waiting: "?",
  running: "●",
  stale: "!",
  unchecked: "?",
};

const NAMED_FILES = 3;

export function summarize(row: Row, language: Language, now: number): Summary {
  const { name, target = "", facts = [] } = partsOf(row, language, now);
  const clean = (text: string): string => printable(oneLine(text, 600));
  const all = [row.undoneBy && traceTexts.undone[language], ...facts];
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

/** The heading of an opened row. The most important parts come first, because a long line is truncated. */
export function rowTitle(row: Row, language: Language): string {
  const { name, target, facts } = summarize(row, language, row.at);
  if (row.kind === "turn") return joined([name, ...facts]);
  const status = row.kind === "call" && STATUSES[row.status][language];
  return `${MARKS[row.status]} ${joined([name, status, timeOf(row), ...(row.kind === "call" ? [...facts, target] : [])])}`;
}

const timeOf = (row: Row): string | false =>
  row.ms !== undefined && !["compaction", "undo", "review", "receipt"].includes(row.kind) && formatDuration(row.ms);

type Parts = { name: string; target?: string; facts?: (string | false | undefined | 0)[] };

function partsOf(row: Row, language: Language, now: number): Parts {
  switch (row.kind) {
    case "turn": {
      const { text, brief, steering, step } = row.message;
      const title = step ? traceTexts.workflowStep(step) : traceTexts.turn(row.number);
      const name = steering ? "+" : title[language];
      return {
        name,
        target: text || (brief && traceTexts.fromReins[language]),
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
        traceTexts.filesChanged(total - row.event.files.filter((file) => !isUsersFile(file)).length)[language],
        ...obstacles.map((each) => explainObstacle(each)[language]),
      ];
      return { name: rehearsalTexts.name[language], target: endingOf(row.event, language), facts };
    }
    case "review": {
      const { action, path, line, comment } = row.event;
      return { name: reviewTexts.actions[action]?.[language] ?? action, target: `${path}:${line}`, facts: [comment] };
    }
    case "approval":
      return {
        name: traceTexts.approval[language],
        target: (row.decision ? explainDecision(row.decision) : STATUSES[row.status])[language],
      };
    case "retry": {
      const { change, failure, waitMs } = row.event;
      const left =
        row.ms === undefined &&
        !change &&
        traceTexts.countdown(Math.max(0, Math.ceil((row.at + waitMs - now) / 1000)))[language];
      return {
        name: traceTexts.retry[language],
        target: change
          ? (change === "window" ? traceTexts.makingRoom : traceTexts.trying(change))[language]
          : left || summarizeFailure(failure)[language],
      };
    }
    case "compaction":
      return {
        name: traceTexts.compaction[language],
        target: `${formatTokens(row.event.before)} → ${formatTokens(row.event.after)}`,
      };
    case "undo":
      return { name: traceTexts[row.event.type][language], target: row.message };
    case "receipt":
      return { name: receiptTexts.title[language], target: formatVerdict(row.event, language) };
    case "end": {
      // The receipt leaves out a file that was changed and then changed back.
      const files = row.receipt ? new Set(joinRenames(row.receipt.files).map(({ path }) => path)) : row.totals.files;
      const facts = [
        row.receipt && formatVerdict(row.receipt, language),
        ...(totalFacts({ ...row.totals, files }, language) ?? []),
      ];
      return { name: (ENDINGS[row.event.reason] ?? ENDINGS.error)[language], facts };
    }
  }
}

function modelParts({ request, reply, usage, failure, cacheMiss }: RowOf<"model">, language: Language): Parts {
  const tokens = usage?.input === undefined ? `~${formatTokens(request.tokens)}` : flow(usage);
  return {
    name: (request.summary ? traceTexts.summary : traceTexts.model)[language],
    target: failure ? summarizeFailure(failure)[language] : tokens,
    facts: [
      usage?.cached && traceTexts.cached(formatTokens(usage.cached))[language],
      reply?.firstTokenMs !== undefined && traceTexts.firstToken(formatDuration(reply.firstTokenMs))[language],
      cacheMiss && traceTexts.cacheMiss(CACHE_BREAKS[cacheMiss])[language],
      reply?.cut === "length" && traceTexts.cutOff[language],
    ],
  };
}

const flow = ({ input = 0, output = 0 }: Usage): string => `${formatTokens(input)} → ${formatTokens(output)}`;

export function changedFilesLine({ files, total }: Changes, maxNames: number): string {
  const shown = joinRenames(files);
  const names = shown.slice(0, maxNames).map(({ path }) => oneLine(path));
  return printable(`✎ ${formatNames(names, total - files.length + shown.length)}`);
}

function callParts(row: RowOf<"call">, language: Language): Parts {
  const { call, target, subagent } = row;
  const facts = callFacts(row, language) ?? [];
  if (!subagent) return { name: call.name, target, facts };
  const { number, agent, steps, input } = subagent;
  const spent = [steps && traceTexts.steps(steps)[language], input && flow(subagent)];
  return { name: call.name, target: `#${number} ${agent}: ${target}`, facts: [...facts, ...spent] };
}

function hookParts({ event, result, changes }: RowOf<"hook">, language: Language): Parts {
  const objected = result?.status === "objected" && hooksTexts.objected[language];
  return {
    name: hooksTexts.hook[language],
    target: event.command,
    facts: [
      result?.problem?.[language] || objected || (result?.exitCode && traceTexts.exit(result.exitCode)[language]),
      changes && changes.total > 0 && changedFilesLine(changes, NAMED_FILES),
      changes?.uncovered && traceTexts.uncovered[language],
      event.on,
    ],
  };
}

function callFacts({ result, decision, changes }: RowOf<"call">, language: Language): Parts["facts"] {
  return [
    result?.diff && diffSize(result.diff),
    result?.count && traceTexts.count(result.count.n, result.count.unit)[language],
    result?.exitCode && traceTexts.exit(result.exitCode)[language],
    result?.status === "failed" && !result.exitCode && oneLine(result.text.replace(/^failed: /, ""), 120),
    decision?.allowed === false && decision.by !== "user" && explainDecision(decision)[language],
    result?.masked && traceTexts.masked[language],
    changes?.byCommand && changes.total > 0 && changedFilesLine(changes, NAMED_FILES),
    changes?.headMoved && traceTexts.headMoved[language],
    changes?.uncovered && traceTexts.uncovered[language],
    decision?.allowed && decision.sandboxed && traceTexts.sandboxed[language],
  ];
}

function totalFacts({ steps, ms, files, ...usage }: Totals, language: Language): Parts["facts"] {
  // Round each duration down, so that the parts never add up to more than the total.
  const part = (time: number): string => {
    if (time < 1000) return formatDuration(time);
    const unit = time < 60_000 ? 100 : 1000;
    return formatDuration(time - (time % unit));
  };
  return [
    steps && traceTexts.steps(steps)[language],
    traceTexts.inModel(part(ms.model))[language],
    ms.call && traceTexts.inTools(part(ms.call))[language],
    ms.approval && traceTexts.inWaiting(part(ms.approval))[language],
    ms.retry && traceTexts.inRetries(part(ms.retry))[language],
    usage.input && flow(usage),
    files.size && traceTexts.filesChanged(files.size)[language],
  ];
}
