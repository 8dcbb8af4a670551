import { expect, test } from "vitest";
import { COMMANDS } from "../../src/features/index.ts";
import { editorIn } from "../frontends/editor.ts";
import { ESC, open } from "../frontends/tui/screen.ts";
import { DONE, serve } from "../support/endpoint.ts";
import { place } from "../support/program.ts";

/** What each command says when it has no argument, in a conversation that has not begun. A new one may join. */
const SAYS = {
  help: /Interrupt|\/rewind/,
  undo: /no turn to undo/,
  redo: /nothing to redo/,
  rewind: /no turn to undo/,
  diff: /changed no file/,
  model: /Choose a model/,
  effort: /How hard the model reasons/,
  setup: /Connect a model/,
  mode: /Choose a mode/,
  rules: /No rule is saved/,
  "add-dir": /folder/,
  resume: /no other conversation/,
  rename: /Name this conversation/,
  export: /nothing to export/,
  find: /Find what/,
  copy: /no answer to copy/,
  compact: /too short to compact/,
  context: /Tool definitions/,
  tools: /read_file/,
  workflow: /no unfinished workflow/,
  mcp: /MCP server/,
  jobs: /No command is running/,
};
const LEAVING = ["exit", "quit"];
/** /init is last, because it begins the conversation. */
const STAYING = COMMANDS.filter(({ name }) => !LEAVING.includes(name)).toSorted(
  (a, b) => Number(a.name === "init") - Number(b.name === "init"),
);

const expectedOf = ({ name, refusedIn }, frontEnd) => refusedIn?.[frontEnd]?.en ?? SAYS[name] ?? /\S/;

/** Only /init talks to the model here, and it sends its instructions along. */
function expectNoCommandAsChat(endpoint) {
  for (const { body } of endpoint.requests) expect(body.messages.at(-1).content).toMatch(/AGENTS\.md.*\/init$/s);
}

test("commands have different names", () => {
  const names = COMMANDS.map(({ name }) => name);
  expect(names).toEqual([...new Set(names)]);
});

test.each(COMMANDS)("with -p, /$name runs or is refused with a reason", async (command) => {
  const endpoint = await serve(() => DONE);
  const { code, stdout, stderr } = await place(endpoint).run(["-p", `/${command.name}`]);
  expect(stdout + stderr).toMatch(expectedOf(command, "print"));
  expect(stderr).not.toContain("Reins failed");
  if (command.refusedIn?.print) expect(code).toBe(2);
  expectNoCommandAsChat(endpoint);
});

test("with --plain, every command runs", async () => {
  const endpoint = await serve(() => DONE);
  const { child, seen, ended } = place(endpoint).start(["--plain"], { input: null });
  await expect.poll(() => seen.stdout, { timeout: 20_000 }).toContain("One line is one message");
  for (const command of STAYING) {
    Object.assign(seen, { stdout: "", stderr: "" });
    // The empty line cancels a question, and the unknown command marks the end of the output.
    child.stdin.write(`/${command.name}\n\n/the-end\n`);
    await expect.poll(() => seen.stderr, { timeout: 20_000 }).toContain("no command /the-end");
    const output = () => seen.stdout + seen.stderr.replace(/There is no command \/the-end.*/, "");
    await expect.poll(output, { message: command.name }).toMatch(expectedOf(command, "plain"));
  }
  child.stdin.write("/quit\n");
  expect((await ended).code).toBe(0);
  expectNoCommandAsChat(endpoint);
});

test("in an editor, every command runs or is refused with a reason, and only those that run are offered", async () => {
  const endpoint = await serve(() => DONE);
  const editor = await editorIn(place(endpoint));
  const { sessionId } = await editor.create();
  for (const command of [...COMMANDS.filter(({ name }) => LEAVING.includes(name)), ...STAYING]) {
    const before = editor.textOf("agent_message_chunk").length;
    expect(await editor.prompt(sessionId, `/${command.name}`)).toBe("end_turn");
    const said = editor.textOf("agent_message_chunk").slice(before).join("");
    expect(said, command.name).toMatch(expectedOf(command, "acp"));
  }
  const { availableCommands } = editor.of("available_commands_update").at(-1);
  const usable = COMMANDS.filter(({ refusedIn }) => !refusedIn?.acp);
  expect(availableCommands.map(({ name }) => name)).toEqual(usable.map(({ name }) => name));
  expectNoCommandAsChat(endpoint);
});

test("on the screen, every command runs", async () => {
  const { ui, endpoint } = await open(() => DONE);
  for (const command of STAYING) {
    await ui.say(`/${command.name} `);
    await ui.until(/Ask anything|Esc back/);
    await ui.until(expectedOf(command, "screen"));
    if (ui.text.includes("Esc back")) await ui.press(ESC);
  }
  await ui.idle("All done.");
  await ui.say("/exit");
  await ui.exited;
  expectNoCommandAsChat(endpoint);
});
