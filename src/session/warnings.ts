import type { Phrase } from "../i18n/phrase.ts";
import { settings as phrases } from "../i18n/settings.ts";
import type { Settings } from "../settings/settings.ts";

const MAX_ITEMS_NAMED = 8;

/** What is wrong with the settings, and what was not loaded because the folder is not trusted. */
export const warningsOf = ({ warnings, trusted, trust }: Settings): Phrase[] => [
  ...warnings,
  ...(trusted ? [] : [phrases.untrusted(trust.items.slice(0, MAX_ITEMS_NAMED).join(", "))]),
];
