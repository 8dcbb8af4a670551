import type { LookupAddress } from "node:dns";
import { lookup } from "node:dns/promises";
import { isIP, type LookupFunction } from "node:net";
import ipaddr from "ipaddr.js";
import fetch, { FetchError } from "node-fetch";
import { type CallRun, type Outcome, untilAborted } from "../../core/tool.ts";
import { agentFor, proxyFor } from "../../model/http/proxy.ts";
import { messageOf } from "../../util/text.ts";

export interface Download {
  /** The final URL, after any redirects. */
  url: URL;
  status: number;
  contentType: string;
  bytes: Buffer;
}

type Resolve = (name: string) => Promise<LookupAddress[]>;

const MAX = { megabytes: 10, seconds: 30, redirects: 10 };
const REDIRECTS = [301, 302, 303, 307, 308];
const HEADERS = {
  "user-agent": "reins",
  accept: "text/markdown, text/html;q=0.9, application/json;q=0.9, text/*;q=0.8, */*;q=0.1",
};
/** Proxies in TUN mode resolve every name to a fake address in this range. */
const PROXY_STAND_INS = ipaddr.parseCIDR("198.18.0.0/15");

/**
 * Downloads a URL. A redirect to another origin needs its own permission check. If that is denied, the denial is
 * returned.
 */
export async function download(
  first: URL,
  { signal, ask }: Pick<CallRun, "signal" | "ask">,
  resolve: Resolve = (name) => lookup(name, { all: true }),
): Promise<Download | Outcome> {
  let url = first;
  for (let redirects = 0; redirects <= MAX.redirects; redirects++) {
    const addresses = await withinLimit(url, signal, (limit) => untilAborted(addressesOf(url, resolve), limit));
    const hidden = addresses.find(({ address }) => isPrivate(address));
    const denial = hidden && (await ask({ kind: "fetch", url: url.href, address: hidden.address }));
    if (denial) return denial;
    // Connect only to the IP address that passed the permission check.
    const next = await withinLimit(url, signal, (limit) => get(url, hidden ? [hidden] : addresses, limit));
    if (!(next instanceof URL)) return next;
    const stopped =
      next.origin === url.origin ? undefined : await ask({ kind: "fetch", url: next.href, from: url.href });
    if (stopped) return { ...stopped, text: `the page redirects to ${next.href}, and ${stopped.text}` };
    url = next;
  }
  throw new Error(`${first.href} redirects more than ${MAX.redirects} times.`);
}

/** Returns no addresses for an IP address or `localhost`, because the user approved that address directly. */
async function addressesOf(url: URL, resolve: Resolve): Promise<LookupAddress[]> {
  const name = url.hostname.replace(/^\[|\]$/g, "");
  if (isIP(name) || name === "localhost") return [];
  // With a proxy, ignore a failed DNS lookup, because the proxy may be able to resolve a name that this machine cannot.
  return proxyFor(url) ? resolve(name).catch(() => []) : resolve(name);
}

function isPrivate(text: string): boolean {
  const address = ipaddr.process(text);
  return address.range() !== "unicast" && !(address.kind() === "ipv4" && address.match(PROXY_STAND_INS));
}

/** Makes one request. Returns the page, or the URL that it redirects to. */
async function get(url: URL, addresses: LookupAddress[], signal: AbortSignal): Promise<Download | URL> {
  const [first] = addresses;
  // Pin the address, because a second DNS lookup could return a different one from the one that was approved.
  const pinned: LookupFunction | undefined =
    first && ((_, { all }, done) => (all ? done(null, addresses) : done(null, first.address, first.family)));
  const agent = await agentFor(url, proxyFor(url) ? {} : { lookup: pinned });
  try {
    const size = MAX.megabytes * 2 ** 20;
    const response = await fetch(url, { agent, signal, size, headers: HEADERS, redirect: "manual" });
    const { status, headers } = response;
    const location = headers.get("location");
    if (location && REDIRECTS.includes(status)) return redirectTarget(location, url);
    const bytes = Buffer.from(await response.arrayBuffer());
    return { url, status, bytes, contentType: headers.get("content-type") ?? "" };
  } finally {
    agent.destroy();
  }
}

function redirectTarget(location: string, from: URL): URL {
  // Decode the redirect URL again, because Node reads headers as Latin-1 but servers send UTF-8.
  const url = new URL(Buffer.from(location, "latin1").toString(), from);
  if (!/^https?:$/.test(url.protocol) || url.username || url.password)
    throw new Error("it redirects to something other than a plain http or https address");
  return url;
}

/** Applies the timeout to one network step, so that the time spent waiting for the user's approval does not count. */
async function withinLimit<Value>(
  url: URL,
  signal: AbortSignal,
  work: (limit: AbortSignal) => Promise<Value>,
): Promise<Value> {
  const timeout = AbortSignal.timeout(MAX.seconds * 1000);
  try {
    return await work(AbortSignal.any([signal, timeout]));
  } catch (error) {
    if (timeout.aborted) throw new Error(`${url.href} did not arrive within ${MAX.seconds} s.`);
    if (error instanceof FetchError && error.type === "max-size")
      throw new Error(`${url.href} is larger than ${MAX.megabytes} MB.`);
    throw new Error(`could not fetch ${url.href}: ${messageOf(error).replace(/^request to .*? reason: /, "")}`);
  }
}
