import { type Changes, joinRenames, showChange, showPath } from "../core/events/changes.ts";
import type { Decision } from "../core/events/decision.ts";
import type { Call, Failure } from "../core/events/reply.ts";
import type { Event } from "../core/events.ts";
import { messageFor } from "../core/messages.ts";
import { formatTime, joined } from "../util/format.ts";
import type { Language } from "../util/phrase.ts";
import { argumentsOf } from "./calls.ts";
import { formatReceipt } from "./receipt.ts";
import { sectionsOf } from "./rehearsal.ts";
import { summarize } from "./row-summary.ts";
import type { Row, RowOf } from "./rows.ts";
import type { Section } from "./section.ts";
import { common } from "./texts/common.ts";
import { explainDecision, explainJudgement } from "./texts/consent.ts";
import { explainEnding, explainFailure } from "./texts/failures.ts";
import { CHANGES, traceTexts } from "./texts/trace.ts";

type Parts = Partial<Record<keyof typeof traceTexts.sections, string | false>>;

/** The full details of a trace row. */
export function detailOf(row: Row, language: Language): Section[] {
  if (row.kind === "rehearsal") return sectionsOf(row.event, language);
  return Object.entries(partsOf(row, language)).flatMap(([name, text]) =>
    text ? { title: traceTexts.sections[name as keyof Parts][language], text, isDiff: name === "diff" } : [],
  );
}

function partsOf(row: Exclude<Row, { kind: "rehearsal" }>, language: Language): Parts {
  switch (row.kind) {
    case "turn":
      return { message: messageFor(row.message)?.text };
    case "model":
      return modelParts(row, language);
    case "call": {
      const { call, decision, result, changes } = row;
      return {
        arguments: showArguments(call),
        decision: decision && showDecision(decision, language),
        result: result?.text,
        files: changes && showFiles(changes, language),
        diff: result?.diff ?? changes?.diff,
      };
    }
    case "hook": {
      const { event, result, changes } = row;
      return {
        hook: `${event.on}: ${event.command}`,
        error: result?.problem?.[language],
        output: result?.text,
        files: changes && showFiles(changes, language),
        diff: changes?.diff,
      };
    }
    case "approval":
      return { arguments: showArguments(row.call), decision: row.decision && showDecision(row.decision, language) };
    case "review":
      return { result: messageFor(row.event)?.text };
    case "retry":
      return failureParts(row.event.failure, language);
    case "compaction":
      return { compacted: row.event.text };
    case "undo":
      return { message: row.message, kept: row.event.kept.join("\n") };
    case "receipt":
      return { result: formatReceipt(row.event, language, Infinity) };
    case "end": {
      const raw = row.event.reason === "error" && row.event.failure.raw;
      return {
        result: row.receipt && formatReceipt(row.receipt, language, Infinity),
        totals: summarize(row, language, row.at).facts.join("\n"),
        error: explainEnding(row.event)?.[language],
        raw,
      };
    }
  }
}

function modelParts(row: RowOf<"model">, language: Language): Parts {
  const { request, sent, reply, failure } = row;
  const setup = sent.findLast((event) => event.type === "setup");
  const { target, facts } = summarize(row, language, row.at);
  return {
    request:
      `${request.model} @ ${request.host} · ${formatTime(request.at)}\n${joined([!failure && target, ...facts])}`.trim(),
    ...(failure && failureParts(failure, language)),
    reasoning: reply?.reasoning,
    reply: reply && [reply.text, ...reply.calls.map(showCall)].join("\n").trim(),
    sent: sent.flatMap(showSent).join("\n\n"),
    system: setup?.system,
    tools: setup?.tools.map(({ name, description }) => `${name}: ${description}`).join("\n"),
  };
}

function showFiles({ files, total }: Pick<Changes, "files" | "total">, language: Language): string {
  const more = total > files.length ? [common.more(total - files.length)[language]] : [];
  return [...joinRenames(files).map((file) => `${CHANGES[showChange(file)]} ${showPath(file)}`), ...more].join("\n");
}

function showCall(call: Call): string {
  const { name, arguments: json } = call.original ?? call;
  return `→ ${name} ${json}`;
}

const failureParts = (failure: Failure, language: Language): Parts => ({
  error: explainFailure(failure)[language],
  raw: failure.raw,
});

function showSent(event: Event): string[] {
  const text = event.type === "compaction" ? event.text : messageFor(event)?.text;
  return text === undefined ? [] : [`[${event.type === "result" ? event.name : event.type}]\n${text}`];
}

function showArguments(call: Call): string {
  const lines = Object.entries(argumentsOf(call)).map(([name, value]) => {
    if (typeof value !== "string") return `${name}: ${JSON.stringify(value, null, 2)}`;
    // A string is shown unescaped, because JSON escapes make code unreadable.
    return value.includes("\n") ? `${name}:\n${value}` : `${name}: ${value}`;
  });
  return lines.join("\n");
}

const showDecision = (decision: Decision, language: Language): string =>
  joined([
    explainDecision(decision)[language],
    decision.by === "user" && traceTexts.askedBecause(explainJudgement(decision))[language],
    traceTexts.inMode(decision.mode)[language],
    decision.command,
    decision.objection,
  ]);
