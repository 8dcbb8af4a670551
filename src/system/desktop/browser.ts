import { OWN_GROUP, PLATFORM } from "../platform.ts";
import { spawnProgram } from "../processes/execa.ts";

const OPENERS: Partial<Record<NodeJS.Platform, string[]>> = {
  darwin: ["open"],
  win32: ["rundll32", "url.dll,FileProtocolHandler"],
};

/**
 * Opens a URL in the browser. This may fail silently, so the caller must also show the URL. The browser keeps running
 * after Reins exits.
 */
export function openInBrowser(url: URL, env: NodeJS.ProcessEnv): void {
  const [program = "xdg-open", ...args] = env.BROWSER ? [env.BROWSER] : (OPENERS[PLATFORM] ?? []);
  spawnProgram(program, [...args, url.href], { env, stdio: ["ignore", "ignore", "ignore"], ...OWN_GROUP }).unref();
}
