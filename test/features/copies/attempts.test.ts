import { expect, test } from "vitest";
import { splitTry } from "../../../src/features/copies/attempt-plan.ts";
import { textOf } from "../../support/bench.ts";
import { DONE, serve, shell } from "../../support/endpoint.ts";
import { place } from "../../support/program.ts";

const files = { "a.js": "bad\n", "check.sh": "grep -q good a.js" };
const UNTIL = ["--mode", "full", "--until", "sh check.sh"];
const put = (text) => shell(`printf '${text}' > a.js`);

/** Each attempt makes its one call, and is then done. */
async function attempts(...calls) {
  const endpoint = await serve((body) => {
    const number = Number(/This is attempt (\d)/.exec(textOf({ body }))?.[1] ?? (body.model === "test-small" ? 2 : 1));
    const last = body.messages.at(-1);
    if (last.role === "user" && /Fix it/.test(last.content)) return calls[number - 1];
    return { text: `Answer ${number}.` };
  });
  return { endpoint, ...place(endpoint, files) };
}

test("the passing attempt with the fewest flags, and then the smallest diff, is applied, and undo takes it back", async () => {
  const { run, work } = await attempts(
    put("worse"),
    put("good // @ts-ignore"),
    put("good\\n1\\n2\\n3\\n"),
    put("good\\n1\\n"),
  );
  const { code, stdout, stderr } = await run(["-p", "--attempts", "4", ...UNTIL, "Fix it."]);
  expect({ code, stdout, file: work.text("a.js") }).toEqual({ code: 0, stdout: "Answer 4.\n", file: "good\n1\n" });
  expect(stderr).toContain("try-1, try-2, try-3.");
  expect((await run(["why", "a.js:2"])).stdout).toContain("printf");
  await run(["undo"]);
  expect(work.text("a.js")).toBe("bad\n");
});

test("if none passes, nothing changes, and the work can still be applied", async () => {
  const { run, work } = await attempts(put("one"), put("two"));
  expect((await run(["-p", "--attempts", "2", ...UNTIL, "Fix it."])).code).toBe(1);
  expect(work.text("a.js")).toBe("bad\n");
  await run(["apply", "try-2"]);
  expect(work.text("a.js")).toBe("two");
});

test("attempts with several models share one limit on cost", async () => {
  const costly = { ...shell("sleep 1"), usage: { prompt_tokens: 1, completion_tokens: 1, cost: 0.6 } };
  const endpoint = await serve(() => costly);
  const { run } = place(endpoint, files);
  const { code } = await run(["-p", "--attempts", "test-model,test-small", ...UNTIL, "--max-cost", "1", "Fix it."]);
  expect({ code, models: endpoint.requests.map(({ body }) => body.model).sort() }).toEqual({
    code: 3,
    models: ["test-model", "test-small"],
  });
});

test("/try starts from the conversation so far, compares, shows a diff, applies the choice and asks before removing", async () => {
  const { run, work, endpoint } = await attempts(put("one\\n"), put("two\\n"));
  const { stdout } = await run(["--plain", "--mode", "full"], {
    input: "Remember PLUM.\n/try Fix it.\n2\n4\n1\n/worktree\n",
  });
  expect(textOf(endpoint.requests.at(-1))).toContain("PLUM");
  expect(stdout).toMatch(/Result +Flags[\s\S]*\+two[\s\S]*Applied "try-2"[\s\S]*Remove the attempt/);
  expect(work.text("a.js")).toBe("two\n");
  expect((await run(["copies"])).stdout).toBe("");
});

test.each(["1", "6", "0", "only-one", "a,,b"])("--attempts %s is refused before any request", async (count) => {
  const endpoint = await serve([DONE]);
  const { code } = await place(endpoint).run(["-p", "--attempts", count, "Fix it."]);
  expect({ code, requests: endpoint.requests.length }).toEqual({ code: 2, requests: 0 });
});

test.each([
  ["3 fix it", "3", "fix it"],
  ["a/b,c@home fix it", "a/b,c@home", "fix it"],
  ["First, fix it", "2", "First, fix it"],
  ["修复，然后测试", "2", "修复，然后测试"],
])("/try %s", (typed, attempts, task) => {
  expect(splitTry(typed)).toEqual({ attempts, task });
});

test("an applied attempt that changed packages is kept, and is not offered for applying again", async () => {
  const { run } = await attempts(shell("echo good > a.js; mkdir node_modules; touch node_modules/p.js"), put("bad2"));
  const { stderr } = await run(["-p", "--attempts", "2", ...UNTIL, "Fix it."]);
  expect(stderr).toMatch(/not applied: node_modules\/[\s\S]*"try-1" is kept/);
  expect(stderr).not.toContain("apply try-1");
});
