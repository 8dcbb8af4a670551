import type { Phrase } from "../../util/phrase.ts";

export interface Finding {
  level: "ok" | "warning" | "failed";
  phrase: Phrase;
}

export const ok = (phrase: Phrase): Finding => ({ level: "ok", phrase });
export const warning = (phrase: Phrase): Finding => ({ level: "warning", phrase });
export const failed = (phrase: Phrase): Finding => ({ level: "failed", phrase });
