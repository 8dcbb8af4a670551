import type { Settings } from "../../settings/settings.ts";
import type { Phrase } from "../../util/phrase.ts";
import { texts } from "../texts.ts";

const MAX_ITEMS_NAMED = 8;

/** What is wrong with the settings, and what was not loaded because the folder is not trusted. */
export const warningsOf = ({ warnings, trusted, trust }: Settings): Phrase[] => [
  ...warnings,
  ...(trusted ? [] : [texts.untrusted(trust.items.slice(0, MAX_ITEMS_NAMED).join(", "))]),
];
