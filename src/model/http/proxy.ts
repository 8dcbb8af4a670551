import type { AgentOptions, ClientRequest, Agent as HttpAgent } from "node:http";
import { getProxyForUrl } from "proxy-from-env";
import { isLoopback } from "../endpoint.ts";

const KEPT_ALIVE = { keepAlive: true, timeout: 30_000 };

/** The proxy that `HTTPS_PROXY`, `HTTP_PROXY`, `ALL_PROXY` and `NO_PROXY` choose. Loopback is always reached directly. */
export function proxyFor(url: URL): URL | undefined {
  const chosen = isLoopback(url) ? "" : getProxyForUrl(url.href);
  // A proxy written as bare `host:port` speaks plain HTTP. The library would give it the target URL's scheme instead.
  const proxy = Object.values(process.env).includes(chosen) ? chosen : chosen.replace(/^https:/, "http:");
  return URL.canParse(proxy) ? new URL(proxy) : undefined;
}

/** Connects to `url`, through its proxy if it has one. */
export async function agentFor(url: URL, options: AgentOptions = KEPT_ALIVE): Promise<HttpAgent> {
  const proxy = proxyFor(url);
  if (!proxy) return new (url.protocol === "https:" ? require("node:https") : require("node:http")).Agent(options);
  if (proxy.protocol.startsWith("socks")) {
    const { SocksProxyAgent } = await import("socks-proxy-agent");
    // Let the proxy resolve the host name. On networks that need a proxy, the local DNS answer is often wrong.
    return new SocksProxyAgent(proxy.href.replace(/^socks5:/, "socks5h:"), options);
  }
  if (url.protocol === "http:") return new (await import("http-proxy-agent")).HttpProxyAgent(proxy, options);
  const agent = new (await import("https-proxy-agent")).HttpsProxyAgent(proxy, options);
  // Turn a proxy's refusal into an error. The library would otherwise report it as the endpoint's response.
  return agent.on("proxyConnect", ({ statusCode, statusText }, request: ClientRequest) => {
    if (statusCode !== 200) request.emit("error", new Error(`Proxy answered ${statusCode} ${statusText}`));
  });
}
