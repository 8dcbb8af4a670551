import { writeFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { writeKept } from "../../src/core/kept.ts";
import { estimateTokens } from "../../src/util/text.ts";
import { bench, cast, delegate, expectOnePrefix, read, textOf } from "../support/bench.ts";
import { DONE, MODEL, refuse, shell } from "../support/endpoint.ts";

const chapters = Object.fromEntries(
  Array.from({ length: 12 }, (_, n) => [`${n}.txt`, `${n} ${"word ".repeat(380)}\n`]),
);
const readAll = () => Object.keys(chapters).map(read);
const asksForSummary = (body) => body.messages.at(-1).content.includes("Write the notes now");

describe("however poor the summary", () => {
  const SMALL = "[context]\nmax_tokens = 7000\nkeep_recent_messages = 2\n";
  const working = (steps, { config = "", files = {}, mode = "full" } = {}) =>
    bench((body) => (asksForSummary(body) ? { text: "Notes." } : (steps.shift() ?? DONE)), {
      config: SMALL + config,
      files: { ...chapters, ...files },
      mode,
    });

  test("the accepted plan, its revision and the user's comment stay", async () => {
    const steps = [{ text: "1. BACKFILL" }, { text: "Step 1 now uses BATCHES." }, DONE, ...readAll(), ...readAll()];
    const { say, conversation, all, endpoint } = await working(steps, { mode: "plan" });
    await say("Plan it.");
    await say("Smaller steps.");
    conversation.setMode("full");
    await say("Accepted, but KEEP-THE-INDEX.");
    await say("Go on.");
    expect(all("compaction").length).toBeGreaterThan(1);
    expect(textOf(endpoint.last)).toMatch(/BACKFILL[\s\S]*BATCHES[\s\S]*KEEP-THE-INDEX/);
  });

  test("skills, a start hook's words, running jobs and the user's edits stay, each once", async () => {
    const files = {
      ".agents/skills/audit/SKILL.md": "---\ndescription: Audit.\n---\nUse a SEVERITY-TABLE.\n",
      ".agents/skills/style/SKILL.md": "---\ndescription: Style.\n---\nUse SHORT-LINES.\n",
      "greet.js": "OLD-GREETING\n",
    };
    const config = '[[hooks]]\non = "start"\ncommand = "echo TICKET-$((400+12))"\n';
    const first = [
      read(".agents/skills/style/SKILL.md"),
      read("greet.js"),
      shell("sleep 77", { background: true }),
      DONE,
    ];
    const { say, work, all, endpoint } = await working([...first, ...readAll(), ...readAll()], { files, config });
    await say("/audit");
    writeFileSync(work.path("greet.js"), "NEW-GREETING\n");
    await say("All of them.");
    expect(all("compaction").length).toBeGreaterThan(1);
    for (const kept of ["SEVERITY-TABLE", "SHORT-LINES", "TICKET-412", "1: sleep 77", "change them:\ngreet.js"])
      expect(textOf(endpoint.last).split(kept), kept).toHaveLength(2);
    expect(all("compaction")[0].text).not.toContain("OLD-GREETING");
  });

  test("a long text is cut so that the short ones stay whole", () => {
    const texts = ["long ".repeat(5000), "short", "brief"];
    const written = writeKept(
      texts.map((text) => ({ heading: "H", text })),
      [],
      300,
    );
    expect(written.slice(1)).toEqual(["H\nshort", "H\nbrief"]);
    expect(estimateTokens(written[0])).toBeGreaterThan(200);
    expect(estimateTokens(written[0])).toBeLessThan(330);
  });

  test("a subagent that fails hands back what it said and ran", async () => {
    const child = [{ text: "The leak is in POOL.", ...read("1.txt") }, read("2.txt"), refuse(400, "No.")];
    const script = cast({ PARENT: [delegate("CHILD"), DONE], CHILD: child });
    const { say, endpoint } = await bench(script, { files: chapters });
    await say("PARENT");
    expect(endpoint.results[0]).toMatch(/^failed: [\s\S]*POOL[\s\S]*1\.txt[\s\S]*2\.txt[\s\S]*2 word word/);
  });
});

/** The endpoint counts `scale` tokens for each byte, and says that the share `hits` came from its cache. */
function metered({ hits, scale = 0.25, steps = readAll(), continued = { text: "NOTES" }, config = "" }) {
  const script = (body) => {
    if (asksForSummary(body)) return body.tools ? continued : { text: "NOTES" };
    const input = Math.round(JSON.stringify(body).length * scale);
    const usage = {
      prompt_tokens: input,
      completion_tokens: 5,
      prompt_tokens_details: { cached_tokens: Math.round(input * hits) },
    };
    return { ...(steps.shift() ?? DONE), usage };
  };
  return bench(script, { config, files: chapters });
}
const priced = (cached) => `[prices."${MODEL}"]\ninput = 1\noutput = 5\ncached = ${cached}\n`;

describe("the summary request", () => {
  test.each([
    ["continues the conversation where the cache is cheap", 0.9, priced(0.1), true],
    ["is a transcript where the cache is dear", 0.9, priced(0.9), false],
    ["is a transcript where nothing is cached", 0, priced(0.1), false],
    ["is a transcript for another model", 0.9, '[context.compact]\nsummary_model = "test-small"\n', false],
  ])("%s", async (_, hits, config, continues) => {
    const { say, conversation, endpoint } = await metered({ hits, config });
    await say();
    expect(await conversation.compact()).toBe("compacted");
    expect("tools" in endpoint.last.body).toBe(continues);
    if (continues) expectOnePrefix(endpoint.requests);
  });

  test("is sent again as a transcript if the model calls a tool instead", async () => {
    const continued = { text: "One moment.", ...read("1.txt") };
    const { say, conversation, all } = await metered({ hits: 0.9, config: priced(0.1), continued });
    await say();
    await conversation.compact();
    expect(all("compaction")).toMatchObject([{ summary: "NOTES" }]);
    expect({ retries: all("retry").length, results: all("result").length }).toEqual({ retries: 1, results: 12 });
  });
});

describe("in a window of a million tokens", () => {
  async function sizeAtFirstCompaction(cached, setting = "") {
    const config = `${priced(cached)}[context]\nmax_tokens = 1000000\n${setting}\n`;
    const steps = [...readAll(), ...readAll(), ...readAll(), ...readAll()];
    const { say, all } = await metered({ hits: 0.98, scale: 4, steps, config });
    await say();
    return all("compaction")[0]?.before;
  }

  test("compaction comes once it pays, and later where the cache is cheaper", async () => {
    const dear = await sizeAtFirstCompaction(0.5);
    expect(dear).toBeGreaterThan(200_000);
    expect(await sizeAtFirstCompaction(0.1)).toBeGreaterThan(dear);
  });

  test("a threshold that the user has set is the only one", async () => {
    expect(await sizeAtFirstCompaction(0.5, "compact_threshold = 0.75")).toBeUndefined();
  });
});
