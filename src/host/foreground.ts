import { once } from "node:events";
import { launch } from "./launch.ts";
import { argvWithArgument } from "./platform.ts";

/** Hands the terminal to a command, such as the user's editor, until it ends. */
export async function runInForeground(line: string, argument: string, env: NodeJS.ProcessEnv): Promise<boolean> {
  const { child } = await launch(argvWithArgument(line, argument), {
    stdio: ["inherit", "inherit", "inherit"],
    env,
    windowsHide: false,
  });
  const [code] = await once(child, "exit");
  return code === 0;
}
