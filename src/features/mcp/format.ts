import { showHidden } from "../../util/format.ts";
import type { Language } from "../../util/phrase.ts";
import type { Offer } from "./importing.ts";
import type { McpServer } from "./server.ts";
import type { Servers } from "./servers.ts";
import { texts } from "./texts.ts";

export const formatOffer = ({ description }: Offer, language: Language): string => showHidden(description[language]);

export const formatOffers = (offers: Offer[], language: Language): string =>
  [texts.offerIntro[language], ...offers.map((offer) => `  ${formatOffer(offer, language)}`)].join("\n");

/** A server's name and state, and then a line for each detail. */
export function formatServer(servers: Servers, server: McpServer, language: Language): string {
  const { summary, details } = servers.describe(server);
  return [`${server.name} · ${summary[language]}`, ...details.map((detail) => `  ${detail[language]}`)].join("\n");
}
