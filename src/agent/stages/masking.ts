import type { Stage } from "../../core/gate.ts";
import { mayChangeAnything } from "../../core/tool.ts";
import type { Secrets } from "../../host/secrets.ts";

/** Learns the secrets that a call may meet. It masks ahead of the log, since the next stage cuts and saves the text. */
export const maskingStage = (secrets: Secrets): Stage => ({
  before(tool, args) {
    if (tool.readOnly || !secrets.holdsMask(JSON.stringify(args))) return;
    throw new Error(
      "the arguments hold a mask that stands for a secret, and it would replace the real value. Leave that text as it is and change only what is around it.",
    );
  },
  around({ effect }, run) {
    if (effect.kind === "read" || effect.kind === "write") secrets.consider(effect.path);
    // A command may make a `.env` of its own.
    return mayChangeAnything(effect) ? run().finally(() => secrets.discover(1)) : run();
  },
  after(outcome) {
    const text = secrets.mask(outcome.text);
    const diff = outcome.diff && secrets.mask(outcome.diff);
    return text === outcome.text && diff === outcome.diff ? outcome : { ...outcome, text, diff, masked: true };
  },
});
