import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { untilAborted } from "../../core/tool.ts";
import { readJsonFile } from "../../system/files/files.ts";
import { namesIn } from "../../system/files/paths.ts";
import { importModule } from "../../system/import-module.ts";
import { Output } from "../../system/processes/output.ts";
import { finished, type Processes } from "../../system/processes/processes.ts";
import { describeExit } from "../../tools/run-command.ts";
import { texts as toolsTexts } from "../../tools/texts.ts";
import type { Toolbox } from "../../tools/toolbox.ts";
import { toCopy } from "../../util/copy-paths.ts";
import { type Phrase, phraseOf, UserError } from "../../util/phrase.ts";
import { isObject } from "../../util/text.ts";
import { common } from "../../views/texts/common.ts";
import { customTool, type HandlerContext } from "./custom-tool.ts";
import type { ToolDefinition } from "./definition.ts";
import { withErrorReporter } from "./plugin-errors.ts";
import { texts } from "./texts.ts";

export interface ExtensionContext {
  toolbox: Toolbox;
  workspace: string;
  processes: Processes;
  /** The environment for programs, without the user's keys. */
  env: NodeJS.ProcessEnv;
  warn(phrase: Phrase): void;
}

type Partly = Partial<ToolDefinition> & { command?: unknown };

const LOAD_TIMEOUT_MS = 10_000;

/** Loads the plugins in `folders` and the tools declared in `toolsFile`. A broken one is skipped with a warning. */
export async function loadPlugins(
  folders: string[],
  toolsFile: string | undefined,
  startFolder: string,
  context: ExtensionContext,
): Promise<void> {
  const declared = new Map<string | undefined, Partly>();
  for (const tool of toolsFile ? readDeclarations(toolsFile) : []) {
    if (!declared.has(tool.name)) declared.set(tool.name, tool);
    else context.warn(common.notLoaded(String(toolsFile), toolsTexts.nameTaken(String(tool.name), String(toolsFile))));
  }
  const add = (definition: Partly, source: string): void => {
    try {
      context.toolbox.add(customTool(definition as ToolDefinition, context.workspace), source);
    } catch (error) {
      context.warn(common.notLoaded(source, phraseOf(error)));
    }
  };
  const files = [...new Set(folders)].flatMap((folder) =>
    namesIn(folder)
      .filter((name) => /^[^._].*\.[cm]?js$/.test(name))
      .map((name) => join(folder, name)),
  );
  for (const file of files) {
    let reported = false;
    const report = (error: unknown): void => {
      if (!reported) context.warn(texts.strayError(file, phraseOf(error)));
      reported = true;
    };
    const register = ({ ...definition }: Partly): void => {
      const { handler } = definition;
      if (typeof handler === "function")
        definition.handler = (...all) => withErrorReporter(report, () => handler(...all));
      const declaration = declared.get(definition.name);
      declared.delete(definition.name);
      // A definition with only a name and a handler is skipped, unless the tools file declares the rest of the tool.
      const lacksDeclaration = Object.keys(definition).sort().join() === "handler,name" && !declaration;
      if (!lacksDeclaration) add({ ...declaration, ...definition }, file);
    };
    await withErrorReporter(report, () => loadPlugin(file, register)).catch((error) =>
      context.warn(common.notLoaded(file, phraseOf(error))),
    );
  }
  for (const { command, ...tool } of declared.values()) {
    const isProgram = Array.isArray(command) && command.length > 0 && command.every((word) => typeof word === "string");
    if (!isProgram) {
      context.warn(common.notLoaded(String(toolsFile), texts.noBehaviour(String(tool.name))));
      continue;
    }
    const handler = (args: unknown, { signal, workspace, copy }: Omit<HandlerContext, "onProgress">): Promise<string> =>
      runProgram(command, args, signal, toCopy(startFolder, copy), { ...context, workspace });
    add({ ...tool, handler }, String(toolsFile));
  }
}

interface Plugin {
  register?: unknown;
}

async function loadPlugin(file: string, register: (definition: Partly) => void): Promise<void> {
  const load = async (): Promise<void> => {
    const module = await importModule<Plugin & { default?: Plugin }>(pathToFileURL(file).href);
    const plugin = module.register ?? module.default?.register;
    if (typeof plugin !== "function") throw new UserError(texts.noRegister);
    await plugin({ register });
  };
  const timeout = new AbortController();
  const timer = setTimeout(() => timeout.abort(new UserError(texts.slowPlugin)), LOAD_TIMEOUT_MS);
  await untilAborted(load(), timeout.signal).finally(() => clearTimeout(timer));
}

function readDeclarations(path: string): Partly[] {
  const file = readJsonFile(path);
  if (!isObject(file) || !Array.isArray(file.tools) || !file.tools.every(isObject))
    throw new UserError(texts.badToolsFile(path), 2);
  return file.tools;
}

/** Runs a declared tool's program. The arguments are passed as JSON on stdin, so a shell never interprets them. */
async function runProgram(
  argv: string[],
  args: unknown,
  signal: AbortSignal,
  cwd: string,
  { processes, env, workspace }: ExtensionContext,
): Promise<string> {
  const stdout = new Output();
  const stderr = new Output();
  const running = await processes.start({
    argv,
    cwd,
    env: { ...env, REINS_WORKSPACE: workspace },
    input: JSON.stringify(args),
    onStdout: (chunk) => stdout.add(chunk),
    onStderr: (chunk) => stderr.add(chunk),
  });
  const exit = await finished(running, signal);
  if (exit.code !== 0) throw new Error(`${describeExit(exit)}\n${stderr.take()}${stdout.take()}`.trimEnd());
  return stdout.take().trimEnd();
}
