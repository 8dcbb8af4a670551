import type { Stage } from "../core/gate.ts";
import type { Effect } from "../core/tool.ts";
import type { Secrets } from "../secrets/secrets.ts";
import { pathsNamedBy } from "./step-recorder.ts";

/**
 * Delays each tool result until all secret files are known, and masks it. Masking in the log would be too late, because
 * the next stage cuts the text and saves it to a file.
 */
export function maskingStage(secrets: Secrets, workspace: string): Stage {
  function considerNamedFiles(effect: Effect): void {
    const paths = "path" in effect ? [effect.path, effect.named] : pathsNamedBy(effect, workspace);
    for (const path of paths) secrets.consider(path);
  }

  return {
    before(tool, args) {
      if (tool.readOnly || !secrets.holdsMask(JSON.stringify(args))) return;
      throw new Error(
        "the arguments hold a mask that stands for a secret, and it would replace the real value. Leave that text as it is and change only what is around it.",
      );
    },
    // Learn the secrets before the call runs: the approval card shows a diff first, and a command may print a secret
    // file and then delete it.
    async object({ effect }) {
      considerNamedFiles(effect);
      if (["write", "command", "input"].includes(effect.kind)) await secrets.search();
      return undefined;
    },
    async around({ effect, parts, sandboxed }, run) {
      const outcome = await run();
      for (const part of parts) considerNamedFiles(part.effect);
      await secrets.search();
      if (effect.kind === "read" || effect.kind === "write") return outcome;
      secrets.learnFromHistory(effect.kind === "command" ? effect.line : "", outcome.text);
      const canReadForbidden = effect.kind !== "command" || !sandboxed || /\bgit\b/.test(effect.line);
      const text = secrets.maskIfAlone(canReadForbidden ? secrets.maskForbiddenLines(outcome.text) : outcome.text);
      return text === outcome.text ? outcome : { ...outcome, text, masked: true };
    },
    after(outcome) {
      const text = secrets.mask(outcome.text);
      const diff = outcome.diff && secrets.mask(outcome.diff);
      return text === outcome.text && diff === outcome.diff ? outcome : { ...outcome, text, diff, masked: true };
    },
  };
}
