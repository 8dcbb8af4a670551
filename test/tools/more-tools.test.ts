import { expect, test } from "vitest";
import { bench, expectOnePrefix } from "../support/bench.ts";
import { call, DONE } from "../support/endpoint.ts";

const more = (tool, args) => call("more_tools", { tool, args });
const namesIn = ({ body }) => body.tools.map((tool) => tool.function.name);
const steps = [{ title: "Test", status: "done" }];

test("a rare tool or argument works through more_tools and directly, and the list of tools never changes", async () => {
  const calls = [
    more("update_plan", JSON.stringify({ steps })),
    more("update_plan", { steps }),
    call("update_plan", { steps }),
    more("read_file", '{"path":"a","encoding":"latin1"}'),
  ];
  const it = await bench([...calls, DONE], { files: { a: Buffer.from([0xe9]) } });
  await it.say();
  expect(it.all("result").map(({ name, text }) => `${name}: ${text}`)).toEqual([
    ...Array(3).fill("update_plan: Plan shown: 1 of 1 done."),
    "read_file: 1\té",
  ]);
  expect(namesIn(it.endpoint.last)).not.toContain("update_plan");
  expectOnePrefix(it.endpoint.requests);
});

test("a call through more_tools passes the same gate, and a malformed one says what is wrong", async () => {
  const calls = [more("Bash", '{"cmd":"touch mark"}'), more("job", "{"), more("nope", "{}"), call("more_tools", {})];
  const it = await bench([...calls, DONE]);
  await it.say();
  expect(it.all("result").map(({ text }) => text)).toEqual(
    [/^denied/, /one JSON object/, /no tool named "nope"/, /needs tool/].map((words) => expect.stringMatching(words)),
  );
});

test("if the user has a tool named more_tools, it wins, and every built-in tool is listed whole", async () => {
  const it = await bench([more("job", "{}"), DONE], { mode: "full" });
  it.addTool("more_tools", () => "mine");
  await it.say();
  expect(it.all("result")[0].text).toBe("mine");
  expect(namesIn(it.endpoint.last)).toContain("web_fetch");
});
