// Drives Reins through each of its five interfaces. An opener resolves once Reins accepts input.
// `enter(action)` then resolves once the action's result has been shown.
import { fork, spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import { atCleanUp, PROGRAM } from "../support/stage.mjs";
import { openTerminal } from "../support/terminal.mjs";

const MODE = ["--mode", "auto"];
const WAIT_TIMEOUT_MS = 120_000;

function expectIn(output, wanted) {
  if (!wanted.test(output)) throw new Error(`Expected ${wanted} in:\n${output.slice(-1500)}`);
}

function startChild(args, { work, env }) {
  const child = spawn(process.execPath, [PROGRAM, ...args], { cwd: work, env });
  atCleanUp(() => child.kill("SIGKILL"));
  return child;
}

async function closeChild(child) {
  child.stdin.end();
  await once(child, "close");
}

async function openScreen({ work, env }) {
  const terminal = openTerminal(process.execPath, [PROGRAM, ...MODE], { cwd: work, env });
  atCleanUp(terminal.kill);
  await terminal.until("Ask anything");
  return {
    async enter({ line, keys = `${line}\r`, shows, screen = [shows] }) {
      terminal.type(keys);
      for (const step of screen) {
        if (typeof step === "string") terminal.type(step);
        else await terminal.until(step, WAIT_TIMEOUT_MS);
      }
    },
    async close() {
      terminal.type("/exit\r");
      await terminal.exited;
    },
  };
}

async function openPlain(staged) {
  const child = startChild(["--plain", ...MODE], staged);
  let output = "";
  for (const stream of [child.stdout, child.stderr])
    stream.setEncoding("utf8").on("data", (text) => {
      output += text;
    });
  // Lines are handled in order, so the refusal of an unknown command shows that the line before it is done.
  async function enter({ line, answers = [], shows }) {
    output = "";
    child.stdin.write(`${[line, ...answers, "/end-of-action"].join("\n")}\n`);
    const deadline = Date.now() + WAIT_TIMEOUT_MS;
    while (!output.includes("end-of-action") && Date.now() < deadline) await sleep(2);
    expectIn(output, shows);
  }
  await enter({ line: "", shows: /end-of-action/ });
  return { enter, close: () => closeChild(child) };
}

/** Each action is a run of its own, so its figure includes the start and the exit. */
function openPrint(staged) {
  return {
    async enter({ line, args = ["-c", "-p", line, ...MODE], shows }) {
      const { stdout, stderr } = await staged.start(args);
      expectIn(stdout + stderr, shows);
    },
  };
}

async function openAcp(staged) {
  const child = startChild(["acp", ...MODE], staged);
  const lines = createInterface(child.stdout)[Symbol.asyncIterator]();
  let id = 0;
  async function request(method, params) {
    child.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", id: ++id, method, params })}\n`);
    let output = "";
    for (;;) {
      const { value } = await lines.next();
      const message = JSON.parse(value);
      output += value;
      if (message.id === id && !message.method) return { ...message.result, output };
    }
  }
  await request("initialize", { protocolVersion: 1, clientCapabilities: {} });
  const { sessionId } = await request("session/new", { cwd: staged.work, mcpServers: [] });
  return {
    async enter({ line, shows }) {
      const { output } = await request("session/prompt", { sessionId, prompt: [{ type: "text", text: line }] });
      expectIn(output, shows);
    },
    close: () => closeChild(child),
  };
}

async function openLibrary({ work, env }) {
  const child = fork(new URL("./library-user.mjs", import.meta.url), { cwd: work, env });
  atCleanUp(() => child.kill("SIGKILL"));
  await once(child, "message");
  return {
    async enter({ line }) {
      child.send(line === "/receipt" ? ["receipt"] : ["chat", line]);
      await once(child, "message");
    },
    async close() {
      child.disconnect();
      await once(child, "exit");
    },
  };
}

export const INTERFACES = {
  screen: openScreen,
  plain: openPlain,
  print: openPrint,
  acp: openAcp,
  library: openLibrary,
};
