// Reads what `reins --json` printed.

/** Failures that the next task would meet too. */
const LASTING_FAILURES = ["key", "balance", "model", "path", "network"];

/** What follows the last line break is nothing, or a line that a kill cut short. */
export function eventsIn(stdout) {
  const lines = stdout.split("\n").slice(0, -1);
  return lines.map((line) => JSON.parse(line));
}

/** The sum of the figures that are known, or undefined if none is: an endpoint need not count tokens. */
export function sumOf(items, field) {
  const figures = items.map((item) => item[field]).filter((figure) => figure !== undefined);
  return figures.length > 0 ? figures.reduce((sum, figure) => sum + figure) : undefined;
}

export function summarize(events) {
  const ofType = (type) => events.filter((event) => event.type === type);
  const requests = ofType("request");
  const replies = ofType("reply");
  const usages = events.flatMap(({ usage }) => usage ?? []);
  const ended = ofType("ended").at(-1);
  return {
    answer: ended?.reason === "done" ? replies.at(-1).text : "",
    requests: requests.length,
    failedCalls: ofType("result").filter(({ status }) => status === "failed" || status === "denied").length,
    input: sumOf(usages, "input"),
    output: sumOf(usages, "output"),
    models: requests.map(({ model, host }) => `${model} at ${host}`),
    ending: describeEnding(ended),
    endpointFailed: replies.length === 0 || LASTING_FAILURES.includes(ended?.failure?.kind),
  };
}

function describeEnding(ended) {
  if (!ended) return "crashed";
  if (ended.reason === "error") return `error: ${ended.failure.kind}`;
  if (ended.reason === "limit") return `limit: ${ended.cause}`;
  return ended.reason === "done" ? "" : ended.reason;
}
