import { expect, test } from "vitest";
import { toHtml } from "../../../src/features/trace/html.ts";
import { Trace } from "../../../src/views/trace.ts";
import {
  approvedTurn,
  asked,
  call,
  compaction,
  decision,
  ended,
  log,
  reply,
  request,
  result,
  user,
} from "../../views/events.ts";

const page = (events, title = "A title") => toHtml(Trace.of(events), { id: title, title }, "en");
const all = (html, pattern) => [...html.matchAll(pattern)].map((match) => match.slice(1).join(" "));

function pageSaying(text) {
  const failure = { kind: "server", message: text, raw: text };
  const events = log(
    { type: "setup", system: text, tools: [{ name: text, description: text, parameters: {} }] },
    user(text),
    request({ model: text, host: text }),
    { type: "retry", failure, waitMs: 0, change: text },
    request({ model: text, host: text }),
    reply({ text, reasoning: text, calls: [call("a", text, { [text]: text })] }),
    asked("a"),
    decision("a", { command: text, comment: text }),
    result("a", { text, status: "failed", diff: `+${text}` }),
    { type: "changes", of: 8, files: [{ path: text, change: "added" }], total: 1, byCommand: true },
    compaction({ text }),
    ended({ reason: "error", failure }),
    { type: "undo", from: 2, kept: [text] },
  );
  return page(events, text);
}

test("hostile text stays text, wherever it comes from", () => {
  const html = pageSaying(`"'></title></pre><script>alert(1)</script>&lt;`);
  const markupOf = (source) => source.replace(/[^<>"']/g, "").replaceAll("'", "");
  expect(markupOf(html)).toBe(markupOf(pageSaying("harmless")));
  expect(html).toContain(
    "&#34;&#39;&#62;&#60;/title&#62;&#60;/pre&#62;&#60;script&#62;alert(1)&#60;/script&#62;&#38;lt;",
  );
});

test("escape codes and changes of direction are dropped", () => {
  expect(pageSaying("a\x1b[31m\u202eb")).not.toMatch(/[\x1b\u202e]/);
});

test("the page loads no external resource, and its content security policy forbids that", () => {
  const html = page(approvedTurn());
  expect(html).toContain("default-src 'none'");
  expect(html).not.toMatch(/<script|<link|src=|href=|url\(|@import/);
});

test("the waterfall is to scale, with an approval ahead of its call", () => {
  expect(all(page(approvedTurn()), /class="(\w+)" style="margin-left:(.*?);width:(.*?)"/g)).toEqual([
    "model 0.00% 25.00%",
    "approval 25.00% 50.00%",
    "call 75.00% 12.50%",
    "model 87.50% 12.50%",
  ]);
});

test("the chart scales each request to the largest, and its cached part to itself", () => {
  expect(all(page(approvedTurn()), /class="(\w+)" style="height:(.*?)"/g)).toEqual([
    "model 50.00%",
    "cached 0.00%",
    "model 100.00%",
    "cached 25.00%",
  ]);
});

test("an empty trace, and one that took no time and no tokens, have no broken figures", () => {
  expect(page([]) + page(log(user("hi"), request({ tokens: 0 })))).not.toMatch(/NaN|Infinity|undefined/);
});
