import type { SandboxDenial } from "../core/events.ts";
import type { SandboxGrants } from "../core/tool.ts";
import { addressIn, findRuleAllowingHost, hostRule } from "../policy/hosts.ts";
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
export function listPossibleGrants(walls: SandboxDenial[], deny: readonly string[]): SandboxGrants {
  const hosts = walls.flatMap((denial) => {
    const address = denial.kind === "host" && addressIn(`host:${denial.address}`);
    if (!address) return [];
    const { host, port = 0 } = address;
    const family = FAMILIES.find((names) => names.includes(host)) ?? [host];
    const isUsual = shortAddress(`${host}:${port}`) === host;
    return family
      .filter((name) => !findRuleAllowingHost(deny, name, port))
      .map((name) => hostRule({ host: name, port: isUsual ? undefined : port }));
  });
  const folders = walls.flatMap((denial) => (denial.kind === "readOnly" && denial.folder ? denial.folder : []));
  const readable = walls.flatMap((denial) => (denial.kind === "hidden" && denial.open) || []);
  const withoutCopy = walls.flatMap((denial) => (denial.kind === "noCopy" ? denial.path : []));
  return {
    hosts: [...new Set(hosts)],
    folders: [...new Set(folders)],
    ...(readable.length > 0 && { readable: [...new Set(readable)] }),
    ...(withoutCopy.length > 0 && { withoutCopy }),
  };
}
