import { expect, test } from "vitest";
import { MISTAKES } from "../../src/views/texts/failures.ts";
import { warningIn } from "../../src/views/warnings.ts";
import { approvedTurn, BUSY, compaction } from "./events.ts";

test.each([
  [{ type: "notice", about: "truncated", window: 4096, compacting: true }, "about 4096 tokens"],
  [{ type: "notice", about: "imagesRefused", count: 2, failure: BUSY }, "refused 2 images"],
  [{ type: "notice", about: "notCompacted" }, "interrupted"],
  [{ type: "notice", about: "fromALaterRelease" }, "fromALaterRelease"],
  [{ type: "note", about: "leak", text: "for the model" }, MISTAKES.leak.en],
  [compaction({ failure: BUSY }), "older messages were dropped"],
])("%j warns", (event, words) => {
  expect(warningIn(event).en).toContain(words);
});

test("ordinary events do not warn", () => {
  const events = [...approvedTurn(), compaction({ summary: "s" }), { type: "note", topic: "mode", text: "plan" }];
  expect(events.filter(warningIn)).toEqual([]);
});
