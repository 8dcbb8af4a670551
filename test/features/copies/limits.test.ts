import { expect, test } from "vitest";
import { bench, cast, delegate, together } from "../../support/bench.ts";
import { DONE, shell } from "../../support/endpoint.ts";

test.each(process.platform === "linux" ? ["auto", "full"] : ["full"])(
  "in %s mode, subagents in copies may change what --only allows, and nothing else",
  async (mode) => {
    const script = cast({
      FIRST: [shell("echo new > src/a"), DONE],
      SECOND: [shell("echo new > src/b; echo new > other"), DONE],
      Go: [together(delegate("FIRST", "work"), delegate("SECOND", "work")), DONE],
    });
    const files = { "src/a": "old\n", "src/b": "old\n", other: "old\n" };
    const { say, work } = await bench(script, { files, mode, only: ["src"] });
    await say();
    expect(Object.keys(files).map(work.text)).toEqual(["new\n", "new\n", "old\n"]);
  },
);
