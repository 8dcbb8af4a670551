import { wrapCommandWithSandboxMacOS } from "@anthropic-ai/sandbox-runtime/dist/sandbox/macos-sandbox-utils.js";
import { SHELL, shellArgv } from "../system/platform.ts";
import type { Layout } from "./layout.ts";

const DEVICES = ["/dev/null", "/dev/stdout", "/dev/stderr", "/dev/fd", "/dev/dtracehelper"];
/**
 * The sandbox library treats a path with one of these characters as a glob, and has no escape. So they are replaced by
 * private-use characters.
 */
const PATTERN_CHARACTERS = "*?[]";
const FIRST_STAND_IN = 0x10fff0;
const STAND_INS = /[\u{10fff0}-\u{10fff3}]/gu;

/** Confines a command on macOS. The command can use only the loopback network, which it shares with the machine. */
export function seatbelt(
  script: string,
  { roots, gitFolders, readOnly, withoutCopy, hidden, forbidden, shown, onlyReads }: Layout,
  temp: string,
): string[] {
  const wrapper = wrapCommandWithSandboxMacOS({
    command: 'exec "$@"',
    needsNetworkRestriction: true,
    allowLocalBinding: true,
    allowUnixSockets: [disguised(temp)],
    readConfig: {
      denyOnly: [...hidden, ...forbidden].map(disguised),
      allowWithinDeny: [...roots, ...gitFolders, ...shown].map(disguised),
    },
    writeConfig: {
      allowOnly: [...(onlyReads ? [] : [...roots, ...gitFolders]), temp, ...DEVICES].map(disguised),
      denyWithinAllow: [...readOnly, ...withoutCopy].map(disguised),
    },
  });
  // Set TMPDIR inside the sandbox, because the sandbox library overrides it with a folder that is not writable here.
  const inside = ["env", `TMPDIR=${temp}`, ...shellArgv(script)];
  return [...shellArgv(`exec ${revealed(wrapper)} ${SHELL} "$@"`), SHELL, ...inside];
}

function disguised(path: string): string {
  if (path.search(STAND_INS) >= 0) throw new Error(`the sandbox cannot name the path ${path}`);
  return path.replace(/[*?[\]]/g, (character) =>
    String.fromCodePoint(FIRST_STAND_IN + PATTERN_CHARACTERS.indexOf(character)),
  );
}

/**
 * Restores the glob characters that were replaced in the sandbox profile. The profile has one filter on each line. The
 * library joins sibling paths into a regular expression, which needs escapes.
 */
function revealed(wrapper: string): string {
  const inLine = (line: string): string =>
    line.replace(STAND_INS, (standIn) => {
      const character = PATTERN_CHARACTERS.charAt((standIn.codePointAt(0) ?? 0) - FIRST_STAND_IN);
      return /^ *\(regex /.test(line) ? `\\\\${character}` : character;
    });
  return wrapper.split("\n").map(inLine).join("\n");
}
