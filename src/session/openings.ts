import type { Wall } from "../core/events.ts";
import type { Openings } from "../core/tool.ts";
import { addressIn, hostRule, ruleOpening } from "../policy/hosts.ts";
import { shortAddress } from "../sandbox/texts.ts";

/** Registries that answer from several hosts. Asking for each in turn would cost a question apiece. */
const FAMILIES = [
  ["pypi.org", "files.pythonhosted.org"],
  ["index.crates.io", "static.crates.io"],
  ["proxy.golang.org", "sum.golang.org"],
  ["rubygems.org", "index.rubygems.org"],
  ["registry.npmmirror.com", "cdn.npmmirror.com"],
];

/** What could be opened, of the walls that commands ran into. Never a host that a rule denies. */
export function openingsFor(walls: Wall[], deny: readonly string[]): Openings {
  const hosts = walls.flatMap((wall) => {
    const address = wall.kind === "host" && addressIn(`host:${wall.address}`);
    if (!address) return [];
    const { host, port = 0 } = address;
    const family = FAMILIES.find((names) => names.includes(host)) ?? [host];
    const isUsual = shortAddress(`${host}:${port}`) === host;
    return family
      .filter((name) => !ruleOpening(deny, name, port))
      .map((name) => hostRule({ host: name, port: isUsual ? undefined : port }));
  });
  const folders = walls.flatMap((wall) => (wall.kind === "readOnly" && wall.folder ? wall.folder : []));
  const readable = walls.flatMap((wall) => (wall.kind === "hidden" && wall.open) || []);
  const withoutCopy = walls.flatMap((wall) => (wall.kind === "noCopy" ? wall.path : []));
  return {
    hosts: [...new Set(hosts)],
    folders: [...new Set(folders)],
    ...(readable.length > 0 && { readable: [...new Set(readable)] }),
    ...(withoutCopy.length > 0 && { withoutCopy }),
  };
}
