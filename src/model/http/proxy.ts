import { getProxyForUrl } from "proxy-from-env";
import { isLoopback } from "../endpoint.ts";

/** The proxy that `HTTPS_PROXY`, `HTTP_PROXY`, `ALL_PROXY` and `NO_PROXY` choose. Loopback is always reached directly. */
export function proxyFor(url: URL): URL | undefined {
  const chosen = isLoopback(url) ? "" : getProxyForUrl(url.href);
  // The library gives a bare `host:port` the target's scheme, but such a proxy speaks plain HTTP.
  const proxy = Object.values(process.env).includes(chosen) ? chosen : chosen.replace(/^https:/, "http:");
  return URL.canParse(proxy) ? new URL(proxy) : undefined;
}
