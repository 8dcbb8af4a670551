import type { Judgement } from "../core/approval.ts";
import type { FetchEffect } from "../core/tool.ts";
import type { PolicyContext } from "./context.ts";

export interface Address {
  /** The host name, in lower case. Every loopback name is normalized to `localhost`. */
  host: string;
  /** Absent if the rule applies to every port. */
  port?: number;
}

const PREFIX = "host:";

export const isHostRule = (rule: string): boolean => rule.startsWith(PREFIX);

export const hostRule = ({ host, port }: Address): string => `${PREFIX}${host}${port ? `:${port}` : ""}`;

/** Parses the address in a rule. Returns undefined unless the rule is `host:NAME` or `host:NAME:PORT`. */
export function addressIn(rule: string): Address | undefined {
  const [, name, port] = /^host:([^\s/:@*?#]+|\[[\da-f:]+\])(?::(\d{1,5}))?$/i.exec(rule) ?? [];
  const host = name && canonicalHost(name);
  if (!host || Number(port) > 65_535 || Number(port) === 0) return undefined;
  return { host, port: port ? Number(port) : undefined };
}

function canonicalHost(name: string): string | undefined {
  const url = `http://${name.includes(":") && !name.startsWith("[") ? `[${name}]` : name}`;
  if (!URL.canParse(url)) return undefined;
  const host = new URL(url).hostname.replace(/\.$/, "");
  return ["127.0.0.1", "[::1]"].includes(host) ? "localhost" : host;
}

/** Returns the first rule that matches this host and port. */
export function findHostRule(rules: readonly string[], name: string, port: number): string | undefined {
  const host = canonicalHost(name);
  return rules.find((rule) => {
    // Match a wildcard host. Only deny rules imported from Claude Code can have one.
    if (rule.startsWith(`${PREFIX}*`)) return `.${host}`.endsWith(rule.slice(PREFIX.length + 1));
    const address = addressIn(rule);
    return address !== undefined && address.host === host && (address.port ?? port) === port;
  });
}

/**
 * A rule for a host name does not allow a private address that the name resolves to. That needs a rule for the address.
 */
export function judgeFetch({ url, address }: FetchEffect, context: PolicyContext): Judgement {
  const { mode, allow, deny, fetchedHosts = [] } = context;
  const { hostname, port: given, protocol } = new URL(url);
  const port = Number(given || (protocol === "https:" ? 443 : 80));
  const name = address ?? hostname;
  const denied = findHostRule(deny, name, port);
  if (denied) return { action: "deny", reason: "denyRule", rules: [denied] };
  if (mode === "full") return { action: "allow", reason: "fullMode" };
  const rule = findHostRule([...allow, ...fetchedHosts], name, port);
  if (rule) return { action: "allow", reason: "rule", rules: [rule] };
  const rules = [hostRule({ host: canonicalHost(name) ?? name, port: given || address ? port : undefined })];
  if (address) return { action: "ask", reason: "privateAddress", word: address, rules };
  return { action: "ask", reason: "noRule", rules };
}
