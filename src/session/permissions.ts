import { homedir } from "node:os";
import { type Event, MODES, type Mode, type SandboxDenial, startsTurn, unwrapEvent } from "../core/events.ts";
import type { ApprovalRequest, CommandEffect, Effect, SandboxGrants, Verdict } from "../core/tool.ts";
import type { PolicyContext } from "../policy/context.ts";
import { judge } from "../policy/policy.ts";
import { texts as sandboxTexts } from "../sandbox/texts.ts";
import { entriesIn, realPath } from "../system/files/paths.ts";
import type { Checkout } from "./checkout.ts";
import { isInMadeFolder } from "./made-folders.ts";
import { listPossibleGrants } from "./sandbox-grants.ts";

/** One conversation's mode, and all else that the pure policy is asked with. */
export class Permissions {
  /** Settles once it is known whether the mode can be had. */
  ready: Promise<unknown> = Promise.resolve();
  sandboxChosen = false;
  /** The `host:` rules of the pages to which the user has said yes. */
  readonly fetchedHosts: string[] = [];
  #mode: Mode = "ask";
  /** What the turn's latest command to meet a wall ran into. */
  #walls: SandboxDenial[] = [];
  readonly #userHome = realPath(homedir());

  /** `conversation` names the folder of large results that may be read unasked. */
  constructor(
    private readonly checkout: Checkout,
    private readonly conversation: string,
    private readonly readEvents: () => Event[],
  ) {}

  get mode(): Mode {
    return this.#mode;
  }

  /** `auto` asks as `ask` does until a sandbox has been seen to work. */
  set mode(mode: Mode) {
    this.#mode = mode;
    this.sandboxChosen = false;
    if (mode !== "auto") return;
    const { sandbox } = this.checkout;
    const { warn } = this.checkout.project;
    this.ready = sandbox.check().then((cause) => cause && this.#mode === "auto" && warn(sandboxTexts.none(cause)));
  }

  /** A conversation that was left holding edits back still does when it is opened again. It never loosens the mode. */
  begin(wanted: Mode, left: Mode): void {
    const stricter = MODES.indexOf(left) < MODES.indexOf(wanted);
    const holdsBack = stricter && (left === "plan" || left === "review") && !this.checkout.settings.modeNamed;
    this.mode = holdsBack ? left : wanted;
  }

  /** The mode as the model will find it. */
  get modeInEffect(): Mode {
    if (this.sandboxChosen) return "auto";
    return this.#mode === "auto" && !this.checkout.sandbox.ready ? "ask" : this.#mode;
  }

  get commandsAreSandboxed(): boolean {
    return this.modeInEffect === "auto";
  }

  get grants(): SandboxGrants {
    return listPossibleGrants(this.#walls, this.checkout.settings.deny);
  }

  follow(logged: Event): void {
    const event = unwrapEvent(logged);
    if (event.type === "result" && event.walls) this.#walls = event.walls;
    // A command that was let out has no more need of what it ran into.
    if (startsTurn(logged) || (event.type === "decision" && event.reason === "leavesSandbox")) this.#walls = [];
  }

  /** For the rest of this run. */
  open({ hosts, folders, readable = [], withoutCopy = [] }: SandboxGrants): void {
    const { grants } = this.checkout.project;
    grants.hosts.push(...hosts);
    grants.readable.push(...readable);
    grants.withoutCopy.push(...withoutCopy);
    for (const folder of folders) this.checkout.folders.add(folder);
    this.#walls = [];
  }

  chooseSandbox(grants: SandboxGrants): void {
    this.open(grants);
    this.sandboxChosen = this.#mode !== "auto";
  }

  /** The sandbox is offered where it would spare this very question. */
  async offerSandbox(effect: CommandEffect, tool: string): Promise<Pick<ApprovalRequest, "sandbox" | "noSandbox">> {
    const supposed = { sandboxChosen: true, sandboxReady: true };
    if (this.judge({ ...effect, outsideSandbox: false }, tool, supposed).reason !== "sandbox") return {};
    if (await this.checkout.sandbox.check()) return { noSandbox: true };
    return { sandbox: effect.outsideSandbox ? this.grants : { hosts: [], folders: [] } };
  }

  judge(effect: Effect, tool: string, supposed: Partial<PolicyContext> = {}): Verdict {
    const { settings, folders, sandbox, listReadable } = this.checkout;
    const { allow, largeResults } = this.checkout.project;
    const { workspace, reinsHome, deny, secret, protect, files } = settings;
    return judge(effect, tool, {
      mode: this.#mode,
      workspace,
      addedFolders: folders.added,
      userHome: this.#userHome,
      reinsHome,
      allow,
      deny,
      secret,
      protect,
      fetchedHosts: this.fetchedHosts,
      sandboxReady: sandbox.ready,
      sandboxChosen: this.sandboxChosen,
      readable: effect.kind === "read" ? [largeResults.folderOf(this.conversation), ...listReadable()] : [],
      settingsFiles: files,
      isInMadeFolder: (path) => isInMadeFolder(path, this.readEvents(), folders),
      realPath,
      entriesIn,
      ...supposed,
    });
  }
}
