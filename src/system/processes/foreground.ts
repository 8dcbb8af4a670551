import { once } from "node:events";
import { argvWithArgument } from "../platform.ts";
import { launch } from "./launch.ts";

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
