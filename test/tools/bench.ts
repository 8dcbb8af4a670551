import { readFileSync } from "node:fs";
import { vi } from "vitest";
import { readArguments } from "../../src/core/arguments.ts";
import { SeenFiles } from "../../src/core/seen.ts";
import { findPathGuard } from "../../src/policy/paths.ts";
import { Jobs } from "../../src/sandbox/jobs.ts";
import { Toolbox } from "../../src/tools/toolbox.ts";
import { tempFolder } from "../support/folder.ts";
import { shellIn } from "../support/sandbox.ts";

/** A real toolbox over a temporary folder. `use` checks arguments and reports a failure as the gate would. */
export function bench(files = {}, { pageSize = 30_000, isSmall = false } = {}) {
  const folder = tempFolder(files);
  const workspace = folder.root;
  const reinsHome = folder.path(".reins");
  const env = { PATH: process.env.PATH };
  const { processes, sandbox, shell } = shellIn(workspace, reinsHome, env);
  const seen = new SeenFiles();
  const plans = [];
  const warnings = [];
  const toolbox = new Toolbox();
  const context = {
    workspace,
    shell,
    jobs: new Jobs(),
    processes,
    seen,
    wasShown: () => false,
    listKnown: () => [],
    mayShow: ({ path }) => !context.isPrivate(path),
    resultLimit: () => ({ characters: pageSize, tokens: Infinity }),
    isPrivate: (path) => findPathGuard(path, { workspace, reinsHome, secret: [] }) !== undefined,
    isSmallModel: () => isSmall,
    setPlan: (steps) => plans.push(steps),
  };
  const prepare = (name, args) => {
    const call = toolbox.translate({ id: "1", name, arguments: JSON.stringify(args) });
    const tool = toolbox.toolsFor(context).get(call.name);
    return tool.prepare(readArguments(call, tool));
  };
  /** Each call is a reply of its own, so the model has seen the result of the one before. */
  async function use(name, args = {}, run = {}) {
    let result = {};
    try {
      result = { status: "ok", ...(await prepare(name, args).run({ ...plainRun(), ...run })) };
    } catch (error) {
      result = { status: "failed", text: error.message, seen: error.seen };
    }
    seen.apply({ type: "result", name, ...result });
    seen.apply({ type: "reply" });
    return result;
  }
  const host = { toolbox, workspace, processes, env, warn: ({ en }) => warnings.push(en) };
  return { ...folder, use, prepare, toolbox, processes, sandbox, host, plans, warnings };
}

export const plainRun = () => ({ signal: new AbortController().signal, sandboxed: false, show() {} });

export const eventually = (check) => vi.waitFor(check, { timeout: 20_000, interval: 20 });

/** A process that has ended but that nobody has collected yet counts as gone. */
export function isAlive(pid) {
  try {
    process.kill(Number(pid), 0);
    return process.platform !== "linux" || !/\) Z /.test(readFileSync(`/proc/${Number(pid)}/stat`, "utf8"));
  } catch {
    return false;
  }
}
