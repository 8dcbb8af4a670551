import { type Api, DEPLOYMENT_PATH, type Endpoint, hintsFor } from "./endpoint.ts";
import type { Quirks } from "./lessons.ts";
import { chatWire } from "./wires/chat.ts";
import { messagesWire } from "./wires/messages.ts";
import { responsesWire } from "./wires/responses.ts";
import type { Wire } from "./wires/wire.ts";

const WIRES: Record<Api, Wire> = { chat: chatWire, responses: responsesWire, messages: messagesWire };

/** The base URL that requests go to, and the API that they use. */
export interface Route {
  api: Api;
  wire: Wire;
  baseUrl: string;
}

export function routeFor(endpoint: Endpoint, quirks: Quirks): Route {
  const api = endpoint.api ?? quirks.api ?? hintsFor(endpoint).api ?? "chat";
  const { origin, pathname, search } = new URL(endpoint.baseUrl);
  let baseUrl = quirks.baseUrl ? quirks.baseUrl + search : endpoint.baseUrl;
  // Azure serves the Responses API for all deployments at one path that takes no `api-version`.
  if (api === "responses" && DEPLOYMENT_PATH.test(pathname))
    baseUrl = origin + pathname.replace(DEPLOYMENT_PATH, "/v1");
  return { api, wire: WIRES[api], baseUrl };
}

/** The routes to try if the path is wrong: the URL with `/v1` added or removed, and then another API at both URLs. */
export function otherRoutes(endpoint: Endpoint, quirks: Quirks): Quirks[] {
  const { api, baseUrl } = routeFor(endpoint, quirks);
  // Leave out the URL's query, which may be secret, because these routes are shown and stored.
  const { origin, pathname } = new URL(baseUrl);
  const given = origin + pathname.replace(/\/$/, "");
  const sibling = given.endsWith("/v1") ? given.slice(0, -"/v1".length) : `${given}/v1`;
  if (endpoint.api) return [{ baseUrl: sibling }];
  const other = api === "messages" ? "chat" : "messages";
  return [{ baseUrl: sibling }, { api: other, baseUrl: given }, { api: other, baseUrl: sibling }];
}
