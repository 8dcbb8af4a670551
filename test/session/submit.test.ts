import { describe, expect, test } from "vitest";
import { parseModelName } from "../../src/settings/model-name.ts";
import { editorIn } from "../frontends/editor.ts";
import { open } from "../frontends/tui/screen.ts";
import { call, DONE, MODEL, serve } from "../support/endpoint.ts";
import { place } from "../support/program.ts";

const FILES = {
  ".agents/commands/tools.md": "MY-TOOLS $ARGUMENTS",
  ".agents/commands/undo.md": "MY-UNDO",
  ".agents/commands/git/context.md": "MY-CONTEXT",
  ".agents/commands/reins/jobs.md": "MY-JOBS",
};
const WRITE = call("write_file", { path: "a.txt", content: "new\n" });

/** Each enters one text, and gives what the user was told. */
const FRONT_ENDS = {
  async "-p"(here, text) {
    const { stdout, stderr } = await here.run(["-p", text]);
    return stdout + stderr;
  },
  async "--plain"(here, text) {
    const { stdout, stderr } = await here.run(["--plain"], { input: `${text}\n` });
    return stdout + stderr;
  },
  async "an editor"(here, text) {
    const editor = await editorIn(here);
    await editor.prompt((await editor.create()).sessionId, text);
    return editor.textOf("agent_message_chunk").join("");
  },
};

describe.each(Object.keys(FRONT_ENDS))("with %s", (frontEnd) => {
  async function enter(text) {
    const endpoint = await serve(() => DONE);
    const said = await FRONT_ENDS[frontEnd](place(endpoint, FILES), text);
    return { said, sent: endpoint.last?.body.messages.at(-1).content };
  }

  test.each([
    ["/reins:tools", "read_file"],
    ["/undo", "no turn to undo"],
    ["/context", "Tool definitions"],
    ["／ＲＥＩＮＳ:jobs", "No command is running"],
    ["、undo　file", "files"],
    ["/redo it now", "takes no argument"],
    ["/reins:absent", "no command /reins:absent"],
  ])("%s is handled by Reins itself", async (text, words) => {
    expect(await enter(text)).toEqual({ said: expect.stringContaining(words), sent: undefined });
  });

  test.each([
    ["、tools one", "MY-TOOLS one"],
    [" /help me", "/help me"],
    ["、然后继续", "、然后继续"],
    ["!echo hi", "!echo hi"],
  ])("%j goes to the model", async (text, words) => {
    expect((await enter(text)).sent).toContain(words);
  });
});

test("on the screen, the menu has the user's command and the built-in one that it replaces", async () => {
  const { ui, endpoint } = await open(() => DONE, { files: FILES });
  await ui.press("、tools");
  expect(await ui.until("/reins:tools")).toMatch(/▸ \/tools +MY-TOOLS/);
  await ui.press("\r");
  await ui.idle("All done.");
  await ui.say("/reins:too");
  await ui.until("read_file");
  expect(endpoint.requests.map(({ raw }) => raw.includes("MY-TOOLS"))).toEqual([true]);
});

test("on the screen, a second Enter does not run a command twice", async () => {
  const { ui, work } = await open([WRITE, DONE]);
  await ui.say("Go");
  await ui.idle("All done.");
  await ui.press("/export chat.md");
  // The kitty protocol's Enter, so that two of them can arrive in one read and still count as keys.
  ui.type("\x1b[13u\x1b[13u");
  await ui.idle("Wrote chat.md");
  expect({ written: work.has("chat.md"), again: ui.text.includes("already exists") }).toEqual({
    written: true,
    again: false,
  });
});

describe("with -p", () => {
  test("a command acts on the conversation of -c, and --json keeps its text off stdout", async () => {
    const { run, work } = place(await serve([WRITE, DONE]), {});
    await run(["-p", "Go"]);
    expect((await run(["-c", "-p", "/diff"])).stdout).toContain("+new");
    expect(await run(["-c", "-p", "/rewind"])).toMatchObject({
      code: 2,
      stderr: expect.stringContaining("cannot ask"),
    });
    const { code, stdout, stderr } = await run(["-c", "--json", "/undo"]);
    expect({ code, exists: work.has("a.txt"), stderr }).toEqual({
      code: 0,
      exists: false,
      stderr: expect.stringContaining("Undid"),
    });
    expect(stdout).toMatch(/^(\{.*\}\n)+$/);
  });

  test("piped input is never dropped silently, and never calls a command", async () => {
    const endpoint = await serve([DONE]);
    const { run } = place(endpoint);
    expect(await run(["-p", "/review"], { input: "a diff" })).toMatchObject({
      code: 2,
      stderr: expect.stringContaining("piped input"),
    });
    await run(["-p"], { input: "/rules add rm" });
    expect(endpoint.last.body.messages.at(-1).content).toBe("/rules add rm");
  });
});

describe("in an editor", () => {
  test("/mode and /model change the session's options, which are announced and kept", async () => {
    const endpoint = await serve([DONE]);
    const here = place(endpoint);
    const editor = await editorIn(here);
    const { sessionId } = await editor.create();
    for (const text of ["/mode plan", "/model test-small", "Go"]) await editor.prompt(sessionId, text);
    const valuesOf = ({ configOptions }) => configOptions.map(({ currentValue }) => currentValue);
    expect(editor.of("current_mode_update").at(-1).currentModeId).toBe("plan");
    expect(valuesOf(editor.of("config_option_update").at(-1))).toEqual(["plan", "test-small", "default"]);
    expect(endpoint.last.body.model).toBe("test-small");
    await editor.leave();
    expect(valuesOf(await (await editorIn(here)).load(sessionId))).toEqual(["plan", "test-small", "default"]);
  });

  test("a question is a form if the editor has forms, and cancelling the prompt withdraws it", async () => {
    const endpoint = await serve([DONE]);
    const forms = [];
    const fillForm = (form) => {
      forms.push(form);
      if (forms.length > 1) return new Promise(() => {});
      const option = form.requestedSchema.properties.answer.oneOf.find(({ title }) => title !== MODEL);
      return { action: "accept", content: { answer: option.const } };
    };
    const editor = await editorIn(place(endpoint), { capabilities: { elicitation: { form: {} } }, fillForm });
    const { sessionId } = await editor.create();
    await editor.prompt(sessionId, "/model");
    const waiting = editor.prompt(sessionId, "/mode");
    await expect.poll(() => forms.length).toBe(2);
    await editor.agent.notify("session/cancel", { sessionId });
    expect(await waiting).toBe("cancelled");
    await editor.prompt(sessionId, "Go");
    expect(endpoint.last.body.model).toBe("test-small");
  });
});

test.each([
  ["big", { id: "big" }],
  ["big@work", { id: "big", endpoint: "work" }],
  ["@work", { id: "", endpoint: "work" }],
  ["work", { id: "work" }],
  ["claude@2025", { id: "claude@2025" }],
  ["@cf/llama@work", { id: "@cf/llama", endpoint: "work" }],
])("the model name %s is %j", (text, expected) => {
  expect(parseModelName(text, ["work"])).toEqual(expected);
});
