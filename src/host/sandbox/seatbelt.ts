import { wrapCommandWithSandboxMacOS } from "@anthropic-ai/sandbox-runtime/dist/sandbox/macos-sandbox-utils.js";
import { shellArgv } from "../platform.ts";
import type { Layout } from "./layout.ts";

/** Confines a command on macOS, with no network. */
export function seatbelt(
  script: string,
  { roots, gitFolders, readOnly, hidden, shown }: Layout,
  temp: string,
): string[] {
  return shellArgv(
    wrapCommandWithSandboxMacOS({
      command: script,
      needsNetworkRestriction: true,
      readConfig: { denyOnly: hidden, allowWithinDeny: shown },
      writeConfig: { allowOnly: [...roots, ...gitFolders, temp, "/dev/null"], denyWithinAllow: readOnly },
      setEnvVars: { TMPDIR: temp },
    }),
  );
}
