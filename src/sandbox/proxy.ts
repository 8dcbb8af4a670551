import type { Server } from "node:http";
import { createHttpProxyServer } from "@anthropic-ai/sandbox-runtime/dist/sandbox/http-proxy.js";
import { resolveParentProxy } from "@anthropic-ai/sandbox-runtime/dist/sandbox/parent-proxy.js";

/** An HTTP proxy that passes only the requests that `allows` accepts. It uses the user's own proxy if they have one. */
export const filteringProxy = (allows: (host: string, port: number) => boolean): Server =>
  createHttpProxyServer({ filter: (port, host) => allows(host, port), parentProxy: resolveParentProxy() });
