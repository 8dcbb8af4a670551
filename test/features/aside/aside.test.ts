import { expect, test } from "vitest";
import { answerAside } from "../../../src/features/aside/answer.ts";
import { Spending } from "../../../src/session/spending.ts";
import { editorIn } from "../../frontends/editor.ts";
import { bench } from "../../support/bench.ts";
import { DONE, KEY, refuse, serve, shell } from "../../support/endpoint.ts";
import { place } from "../../support/program.ts";

const SIDE = { text: "Side answer.", usage: { prompt_tokens: 700, completion_tokens: 5 } };
const ask = ({ conversation }, question) => answerAside(conversation, question, new AbortController().signal);

test("a question asked while a call is open gets the history and no tools, and leaves only its cost", async () => {
  let answer = "";
  const approve = async () => {
    answer = await ask(it, "Side question");
    return { allowed: true };
  };
  const it = await bench([shell("touch a"), SIDE, DONE], { approve });
  await it.say("Main wish");
  const [, side, next] = it.endpoint.requests;
  expect({ answer, tools: side.body.tools }).toEqual({ answer: "Side answer.", tools: undefined });
  expect(side.raw).toMatch(/Main wish.*not finished.*Side question/s);
  expect(next.raw + JSON.stringify(it.conversation.read())).not.toContain("Side");
  const spending = new Spending();
  for (const event of it.all("aside")) spending.apply(event);
  expect(spending.input).toBe(700);
});

test("secrets are masked in the question and in the answer", async () => {
  const it = await bench([{ text: `It is ${KEY}.` }]);
  const answer = await ask(it, `Is ${KEY} valid?`);
  expect(it.endpoint.last.raw + answer).not.toContain(KEY);
});

test("a failure is reported, and does not switch the conversation to its fallback", async () => {
  const config = '[model]\nfallback = ["test-small"]\n';
  const it = await bench([refuse(402, "Insufficient balance"), SIDE], { config });
  await expect(ask(it, "Why?")).rejects.toThrow(/balance/i);
  expect(it.conversation.model.name).toBe("test-model");
});

test("a prompt hook can keep a side question from the model", async () => {
  const config = `[[hooks]]\non = "prompt"\ncommand = 'if grep -q Payroll; then echo Not that.; exit 2; fi'\n`;
  const it = await bench([SIDE], { config });
  await expect(ask(it, "Payroll?")).rejects.toThrow(/hook/i);
  expect(it.endpoint.requests).toEqual([]);
  expect(await ask(it, "Why?")).toBe("Side answer.");
});

test("/btw answers in -p, in --plain and in an editor", async () => {
  const endpoint = await serve((body) => (body.tools ? DONE : SIDE));
  const here = place(endpoint);
  const plain = await here.run(["--plain"], { input: "Main wish\n/btw Why?\nMore\n" });
  expect(plain.stdout).toContain("Side answer.");
  expect(endpoint.last.raw).not.toContain("Why?");

  expect(await here.run(["-c", "-p", "/btw Why?"])).toMatchObject({ code: 0, stdout: "Side answer.\n" });
  expect(endpoint.last.raw).toContain("Main wish");

  const editor = await editorIn(here);
  await editor.prompt((await editor.create()).sessionId, "/btw Why?");
  expect(editor.textOf("agent_message_chunk").join("")).toContain("Side answer");
});
