import { join } from "node:path";
import { addressIn, findRuleAllowingHost } from "../policy/hosts.ts";
import { findPathGuard } from "../policy/paths.ts";
import { Sandbox } from "../sandbox/sandbox.ts";
import { Shell } from "../sandbox/shell.ts";
import type { Settings } from "../settings/settings.ts";
import { isInside } from "../util/paths.ts";
import { Folders } from "./folders.ts";
import type { Project } from "./project.ts";
import { ProjectFacts } from "./project-facts.ts";

/** What belongs to one folder of a project: its shell, its sandbox and its snapshots. */
export class Checkout {
  readonly folders: Folders;
  readonly sandbox: Sandbox;
  readonly shell: Shell;
  readonly facts: ProjectFacts;

  /** `listReadable` gives the paths outside the workspace that the features need to be readable, such as skills. */
  constructor(
    readonly project: Project,
    readonly settings: Settings,
    readonly listReadable: () => string[],
  ) {
    const { workspace, reinsHome, env } = settings;
    const { processes, secrets, grants, warn } = project;
    const mayLose = (file: string): boolean => grants.withoutCopy.some((opened) => isInside(file, opened));
    this.folders = new Folders(settings, { isPrivate: this.isPrivate, warn }, project.storage);
    project.folders.push(this.folders);
    this.sandbox = new Sandbox({
      roots: () => this.folders.roots,
      readable: () => [...listReadable(), ...grants.readable],
      forbidden: () => secrets.unreadable,
      withoutCopy: () => this.folders.filesWithoutCopy.filter((file) => !mayLose(file)),
      settingsFiles: settings.files,
      readWithoutLogins: (path) => secrets.readWithoutLogins(path),
      keepIn: join(settings.store, "outputs"),
      reinsHome,
      layers: join(settings.store, "caches"),
      env,
      processes,
      warn,
      allows: (host, port) =>
        !findRuleAllowingHost(settings.deny, host, port) && Boolean(findRuleAllowingHost(project.allow, host, port)),
      localPorts: () =>
        project.allow.map(addressIn).flatMap((address) => (address?.host === "localhost" ? [address.port] : [])),
    });
    this.shell = new Shell(workspace, env, processes, this.sandbox);
    this.facts = new ProjectFacts({ workspace, env, processes });
  }

  /** Whether reading a file needs consent. */
  readonly isPrivate = (path: string): boolean => findPathGuard(path, this.settings) !== undefined;

  /** The sandbox's files are removed only after `ended` reports that its processes have exited. */
  async close(ended: Promise<void>): Promise<void> {
    await Promise.all([ended, this.folders.close()]);
    this.sandbox.close();
  }
}
