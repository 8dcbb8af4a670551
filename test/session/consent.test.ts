import { once } from "node:events";
import { createServer } from "node:http";
import { describe, expect, onTestFinished, test } from "vitest";
import { putBack, takeBack } from "../../src/features/undo/actions.ts";
import { cardFor, cardText } from "../../src/views/card.ts";
import { bench, reviewed, textOf, together, write } from "../support/bench.ts";
import { call, DONE, shell } from "../support/endpoint.ts";
import { tempFolder } from "../support/folder.ts";
import { sandboxStarts } from "../support/sandbox.ts";

const run = (command, more) => call("run_command", { command, ...more });

/** Presses these keys on the cards, in turn. */
const pressing = (...keys) => {
  const cards = [];
  const approve = async (request) => {
    cards.push(cardFor(request, ["/"], "en"));
    const key = keys.shift();
    return cards.at(-1).choices.find((choice) => choice.key === key).answer;
  };
  return { cards, approve };
};

test("the commands of one reply are shown and approved together, but a risky one asks on its own", async () => {
  const { cards, approve } = pressing("l", "n");
  const reply = together(
    shell("touch a"),
    write("b", ""),
    run("touch c", { background: true }),
    shell("rm -r none"),
    shell("touch d"),
  );
  const { say, all, statuses } = await bench([reply, DONE], { approve });
  await say();
  expect(cards[0].later.slice(1)).toEqual(["touch c · keeps running in the background", "touch d"]);
  expect([cards.length, statuses()]).toEqual([2, ["ok", "ok", "ok", "denied", "ok"]]);
  expect(all("decision").map(({ together }) => together)).toEqual([undefined, undefined, true, undefined, true]);
});

test("a no with a reason cancels the reply's remaining calls, and a plain no does not", async () => {
  const answers = [{ allowed: false }, { allowed: false, comment: "wrong file" }];
  const reply = together(shell("touch a"), shell("touch b"), write("c", ""), shell("touch d"));
  const { say, statuses, work } = await bench([reply, write("e", ""), DONE], { approve: async () => answers.shift() });
  await say();
  expect([statuses(), work.has("c")]).toEqual([["denied", "denied", "cancelled", "cancelled", "ok"], false]);
});

test("the card shows the folder, the time limit and the background", async () => {
  const { cards, approve } = pressing("n", "n");
  const script = [run("ls", { cwd: "sub", timeout_s: 600 }), run("ls", { background: true }), DONE];
  await (await bench(script, { approve, files: { "sub/a": "" } })).say();
  expect(cards.map(cardText)).toEqual([
    expect.stringMatching(/sub · (runs|"yes" runs it) without (a|the) sandbox · for up to 10m/),
    expect.stringContaining("background"),
  ]);
});

test("an added folder is edited without approval, appears in the diff, and can be undone and redone by a later run", async () => {
  const lib = tempFolder({ a: "old\n", gone: "kept" });
  const script = [
    together(write(lib.path("new"), "1"), shell(`echo new > ${lib.path("a")}; rm ${lib.path("gone")}; touch own`)),
    DONE,
  ];
  const { say, conversation, start, work, endpoint } = await bench(script, { mode: "full", addedFolders: [lib.root] });
  await say();
  const state = () => [lib.text("a"), lib.has("gone"), lib.has("new"), work.has("own")];
  expect(textOf(endpoint.requests[0])).toContain(`count as the workspace too: ${lib.root}`);
  expect((await reviewed(conversation)).files.map(({ path }) => path.replace(/^\.\.\/.*\//, "../")).sort()).toEqual([
    "../a",
    "../gone",
    "../new",
    "own",
  ]);
  await conversation.close();
  const later = await start({ open: { newest: true } });
  expect([(await takeBack(later.conversation)).left, state()]).toEqual([[], ["old\n", true, false, false]]);
  expect([(await putBack(later.conversation)).left, state()]).toEqual([[], ["new\n", false, true, true]]);
});

describe.runIf(sandboxStarts)("the sandbox", () => {
  test("is the first answer on a card, and holds until the conversation ends", async () => {
    const { cards, approve } = pressing("s", "y");
    const script = [shell("echo 1 > a"), shell("for f in *; do cat $f; done"), DONE, shell("touch b"), DONE];
    const { say, open, all } = await bench(script, { approve });
    await say();
    expect([cards.length, cards[0].preferred]).toEqual([1, "s"]);
    expect(all("decision")).toMatchObject([
      { sandboxed: true, fromNowOn: true },
      { sandboxed: true, by: "policy" },
    ]);
    open({});
    await say();
    expect(cards).toHaveLength(2);
  });

  test("does not stop review mode asking about edits, is not offered for a dangerous command, and is offered again in plan mode", async () => {
    const { cards, approve } = pressing("s", "n", "n", "n");
    const script = [shell("ls"), write("a", ""), shell("rm -r none"), DONE, shell("ls"), DONE];
    const { say, conversation } = await bench(script, { approve, mode: "review" });
    await say();
    conversation.setMode("plan");
    await say();
    expect(cards.map(({ choices }) => choices[0].key)).toEqual(["s", "y", "y", "s"]);
  });

  test("keeps the workspace read-only in plan mode", async () => {
    const { approve } = pressing("s");
    const { say, work, endpoint } = await bench([shell("touch made"), DONE], { approve, mode: "plan" });
    await say();
    expect(endpoint.results[0]).toContain("Read-only file system");
    expect(work.has("made")).toBe(false);
  });

  test.each([
    ["s", []],
    ["a", ["host:localhost"]],
  ])("lets a command reach a blocked host after the answer %j, and the command stays sandboxed", async (key, saved) => {
    const server = createServer((_, response) => response.end("rows"));
    await once(server.listen(0, "127.0.0.1"), "listening");
    onTestFinished(() => void server.close());
    const { port } = server.address();
    const line = `node -e 'http.get("http://127.0.0.1:${port}", (r) => r.pipe(process.stdout))'`;
    const { cards, approve } = pressing(key);
    const { say, endpoint, workspace, all } = await bench([run(line), run(line, { outside_sandbox: true }), DONE], {
      approve,
      mode: "auto",
    });
    await say();
    expect(endpoint.results).toEqual([expect.stringContaining(`The sandbox blocked localhost:${port}`), "rows"]);
    expect(cardText(cards[0])).toContain(`until Reins exits: localhost:${port}`);
    expect([all("decision")[1].sandboxed, workspace.rules]).toEqual([true, saved.map((rule) => `${rule}:${port}`)]);
  });
});
