import type { SandboxGrants } from "../core/approval.ts";
import type { SandboxDenial } from "../core/events/result.ts";
import { addressIn, findHostRule, hostRule } from "../policy/hosts.ts";
import { shortAddress } from "../sandbox/texts.ts";

/** Package registries that use several hosts. They are allowed together, to avoid one question per host. */
const REGISTRY_HOST_GROUPS = [
  ["pypi.org", "files.pythonhosted.org"],
  ["index.crates.io", "static.crates.io"],
  ["proxy.golang.org", "sum.golang.org"],
  ["rubygems.org", "index.rubygems.org"],
  ["registry.npmmirror.com", "cdn.npmmirror.com"],
];

/** The access that the user could grant for these sandbox denials. Hosts that a rule denies are left out. */
export function listPossibleGrants(walls: SandboxDenial[], deny: readonly string[]): SandboxGrants {
  const hosts = walls.flatMap((denial) => {
    const address = denial.kind === "host" && addressIn(`host:${denial.address}`);
    if (!address) return [];
    const { host, port = 0 } = address;
    const family = REGISTRY_HOST_GROUPS.find((names) => names.includes(host)) ?? [host];
    const isUsual = shortAddress(`${host}:${port}`) === host;
    return family
      .filter((name) => !findHostRule(deny, name, port))
      .map((name) => hostRule({ host: name, port: isUsual ? undefined : port }));
  });
  const folders = walls.flatMap((denial) => (denial.kind === "readOnly" && denial.folder ? denial.folder : []));
  const readable = walls.flatMap((denial) => (denial.kind === "hidden" && denial.open ? denial.open : []));
  const withoutCopy = walls.flatMap((denial) => (denial.kind === "noCopy" ? denial.path : []));
  return {
    hosts: [...new Set(hosts)],
    folders: [...new Set(folders)],
    ...(readable.length > 0 && { readable: [...new Set(readable)] }),
    ...(withoutCopy.length > 0 && { withoutCopy }),
  };
}
