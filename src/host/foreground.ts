import { argvWithArgument } from "./platform.ts";

/** Hands the terminal to a command, such as the user's editor, until it ends. */
export async function runInForeground(line: string, argument: string, env: NodeJS.ProcessEnv): Promise<boolean> {
  const { execa } = await import("execa");
  const [file = "", ...args] = argvWithArgument(line, argument);
  const { failed } = await execa(file, args, { stdio: "inherit", reject: false, env, extendEnv: false });
  return !failed;
}
