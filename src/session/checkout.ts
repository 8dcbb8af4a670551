import { existsSync } from "node:fs";
import { join } from "node:path";
import { addressIn, findHostRule } from "../policy/hosts.ts";
import { findPathGuard } from "../policy/paths.ts";
import { Sandbox } from "../sandbox/sandbox.ts";
import { Shell } from "../sandbox/shell.ts";
import type { Settings } from "../settings/settings.ts";
import { Processes } from "../system/processes/processes.ts";
import { isInside } from "../util/paths.ts";
import { Folders } from "./folders.ts";
import { OpenCopy } from "./open-copy.ts";
import type { Project } from "./project.ts";
import { ProjectFacts } from "./project-facts.ts";
import { ConversationStore } from "./storage/conversation-store.ts";
import { followMovedWorkspace } from "./storage/moved-workspace.ts";

/** What belongs to one folder of a project: its shell, its sandbox, its snapshots and its stored conversations. */
export class Checkout {
  readonly folders: Folders;
  readonly sandbox: Sandbox;
  readonly shell: Shell;
  readonly facts: ProjectFacts;
  readonly store: ConversationStore;
  /** Present if the folder is in a workspace copy that the user created. */
  readonly copy?: OpenCopy;
  #closing?: Promise<void>;

  /** `findReadable` gives the paths outside the workspace that the features need to be readable, such as skills. */
  constructor(
    readonly project: Project,
    readonly settings: Settings,
    private readonly findReadable: (checkout: Checkout) => string[],
    readonly processes = project.processes,
  ) {
    const { workspace, reinsHome, env } = settings;
    const { secrets, grants, warn } = project;
    this.copy = settings.copy && new OpenCopy(settings.copy, { processes, warnOnce: project.warnOnce });
    followMovedWorkspace(settings);
    this.store = new ConversationStore(settings.store);
    if (existsSync(settings.store)) project.storage.use(workspace);
    const mayLose = (file: string): boolean => grants.withoutCopy.some((opened) => isInside(file, opened));
    this.folders = new Folders(settings, { isPrivate: this.isPrivate, warn }, project.storage);
    project.checkouts.add(this);
    this.sandbox = new Sandbox({
      roots: () => this.folders.roots,
      readable: () => [...this.listReadable(), ...grants.readable],
      forbidden: () => secrets.unreadable,
      withoutCopy: () => this.folders.filesWithoutCopy.filter((file) => !mayLose(file)),
      settingsFiles: settings.files,
      readWithoutLogins: (path) => secrets.readWithoutLogins(path),
      keepIn: join(settings.store, "outputs"),
      reinsHome,
      copy: settings.copy,
      within: () => this.copy?.view.borrowed?.join,
      layers: join(settings.store, "caches"),
      env,
      processes,
      warn,
      allows: (host, port) =>
        !findHostRule(settings.deny, host, port) && Boolean(findHostRule(project.allow, host, port)),
      localPorts: () =>
        project.allow.map(addressIn).flatMap((address) => (address?.host === "localhost" ? [address.port] : [])),
    });
    this.shell = new Shell(workspace, env, processes, this.sandbox, this.copy?.view);
    this.facts = new ProjectFacts({ workspace, env, processes });
  }

  readonly listReadable = (): string[] => this.findReadable(this);

  /** The workspace's path as commands and the model know it. In a workspace copy, this may be the original's path. */
  get shownPath(): string {
    return this.copy?.view.show(this.settings.workspace) ?? this.settings.workspace;
  }

  /**
   * Opens a workspace copy as another checkout of the project. It has its own processes, which end when it is closed.
   */
  openCopy(settings: Settings, readable: string[] = []): Checkout {
    const findReadable = (checkout: Checkout): string[] => [...this.findReadable(checkout), ...readable];
    return new Checkout(this.project, settings, findReadable, new Processes());
  }

  /** Whether reading a file needs the user's approval. */
  readonly isPrivate = (path: string): boolean => findPathGuard(path, this.settings) !== undefined;

  close(): Promise<void> {
    this.#closing ??= this.#close();
    return this.#closing;
  }

  /** The sandbox's files are removed only after its processes have exited. */
  async #close(): Promise<void> {
    await Promise.all([this.processes.close(), this.folders.close()]);
    this.sandbox.close();
    await this.copy?.close();
    this.project.checkouts.delete(this);
  }
}
