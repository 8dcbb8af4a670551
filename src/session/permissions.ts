import { homedir } from "node:os";
import type { ApprovalRequest, SandboxGrants, Verdict } from "../core/approval.ts";
import { MODES, type Mode } from "../core/events/decision.ts";
import type { SandboxDenial } from "../core/events/result.ts";
import { type Event, startsTurn, unwrapEvent } from "../core/events.ts";
import type { CommandEffect, Effect } from "../core/tool.ts";
import type { PolicyContext } from "../policy/context.ts";
import { judge } from "../policy/policy.ts";
import { texts as sandboxTexts } from "../sandbox/texts.ts";
import { resolveInCopy } from "../system/files/copy-folders.ts";
import { entriesIn, realPath } from "../system/files/paths.ts";
import type { PathGlob } from "../util/path-globs.ts";
import type { Checkout } from "./checkout.ts";
import { isInMadeFolder } from "./made-folders.ts";
import { listPossibleGrants } from "./sandbox-grants.ts";

/** One conversation's mode, and the other state that the policy needs to judge a call. */
export class Permissions {
  /** Resolves once it is known whether the chosen mode can be used. Auto mode needs a working sandbox. */
  ready: Promise<unknown> = Promise.resolve();
  sandboxChosen = false;
  /** The paths that must not change, and the only paths that may change. The limits feature sets both. */
  protect: readonly PathGlob[] = [];
  only: readonly PathGlob[] = [];
  /** The `host:` rules for the web pages that the user has approved fetching. */
  readonly fetchedHosts: string[] = [];
  #mode: Mode = "ask";
  #acceptsEdits = false;
  /** What the sandbox has blocked in this turn, by command line, with the latest last. */
  readonly #denials = new Map<string, SandboxDenial[]>();
  /** The command lines of the calls that have no result yet, by call id. */
  readonly #pendingLines = new Map<string, string>();
  readonly #userHome = realPath(homedir());

  /** `conversation` names the folder of large results that the model may read without approval. */
  constructor(
    readonly checkout: Checkout,
    private readonly conversation: string,
    private readonly readEvents: () => Event[],
  ) {}

  get mode(): Mode {
    return this.#mode;
  }

  /** `auto` behaves like `ask` until the sandbox is known to work. */
  set mode(mode: Mode) {
    this.#mode = mode;
    this.sandboxChosen = false;
    this.#acceptsEdits = false;
    if (mode !== "auto") return;
    const { sandbox } = this.checkout;
    const { warn } = this.checkout.project;
    this.ready = sandbox.check().then((cause) => cause && this.#mode === "auto" && warn(sandboxTexts.none(cause)));
  }

  /**
   * A conversation that was last in plan or review mode reopens in that mode. This never makes the mode less strict.
   */
  begin(wanted: Mode, last: Mode): void {
    const stricter = MODES.indexOf(last) < MODES.indexOf(wanted);
    const keepsLastMode = stricter && (last === "plan" || last === "review") && !this.checkout.settings.modeNamed;
    this.mode = keepsLastMode ? last : wanted;
  }

  /** The mode that really applies to the model's calls. */
  get modeInEffect(): Mode {
    if (this.sandboxChosen && this.#mode !== "plan") return "auto";
    return this.#mode === "auto" && !this.checkout.sandbox.ready ? "ask" : this.#mode;
  }

  get commandsAreSandboxed(): boolean {
    return this.modeInEffect === "auto";
  }

  /**
   * Lists the access that the user could give the sandbox, so that this command line is not blocked again. The default
   * is the latest blocked command.
   */
  listGrants(line?: string): SandboxGrants {
    const own = line === undefined ? undefined : this.#denials.get(line);
    const latest = [...this.#denials.values()].at(-1);
    return listPossibleGrants(own ?? latest ?? [], this.checkout.settings.deny);
  }

  follow(logged: Event): void {
    const event = unwrapEvent(logged);
    if (event.type === "reply") {
      for (const call of event.calls) this.#pendingLines.set(call.id, String(JSON.parse(call.arguments).command));
    } else if (event.type === "decision" && event.reason === "leavesSandbox") {
      // Forget the earlier denials, because a command that runs outside the sandbox needs no extra access.
      this.#denials.clear();
    } else if (event.type === "result") {
      const line = this.#pendingLines.get(event.call) ?? "";
      this.#pendingLines.delete(event.call);
      this.#denials.delete(line);
      if (event.walls) this.#denials.set(line, event.walls);
    }
    if (startsTurn(logged)) this.#denials.clear();
    if (logged.type === "ended") this.#acceptsEdits = false;
  }

  acceptEdits(): void {
    this.#acceptsEdits = true;
  }

  /** Gives the sandbox access to these hosts and paths until Reins exits. */
  open({ hosts, folders, readable = [], withoutCopy = [] }: SandboxGrants): void {
    const { grants } = this.checkout.project;
    grants.hosts.push(...hosts);
    grants.readable.push(...readable);
    grants.withoutCopy.push(...withoutCopy);
    for (const folder of folders) this.checkout.folders.add(folder);
    this.#denials.clear();
  }

  chooseSandbox(grants: SandboxGrants): void {
    this.open(grants);
    this.sandboxChosen = this.#mode !== "auto";
  }

  /** Offers the sandbox if the command would need no approval there. */
  async offerSandbox(effect: CommandEffect, tool: string): Promise<Pick<ApprovalRequest, "sandbox" | "noSandbox">> {
    const supposed = { sandboxChosen: true, sandboxReady: true };
    if (this.judge({ ...effect, outsideSandbox: false }, tool, supposed).reason !== "sandbox") return {};
    if (await this.checkout.sandbox.check()) return { noSandbox: true };
    // Plan mode's sandbox is read-only, so it cannot be given write access to any folder.
    if (this.#mode === "plan" && this.sandboxChosen) return {};
    return { sandbox: effect.outsideSandbox ? this.listGrants(effect.line) : { hosts: [], folders: [] } };
  }

  judge(effect: Effect, tool: string, supposed: Partial<PolicyContext> = {}): Verdict {
    const { settings, folders, sandbox, listReadable } = this.checkout;
    const { allow, largeResults } = this.checkout.project;
    const { workspace, reinsHome, deny, secret, files } = settings;
    const verdict = judge(effect, tool, {
      mode: this.#mode,
      workspace,
      addedFolders: folders.added,
      userHome: this.#userHome,
      reinsHome,
      allow,
      deny,
      secret,
      protect: this.protect,
      only: this.only,
      fetchedHosts: this.fetchedHosts,
      sandboxReady: sandbox.ready,
      sandboxChosen: this.sandboxChosen,
      readable: effect.kind === "read" ? [largeResults.folderOf(this.conversation), ...listReadable()] : [],
      settingsFiles: files,
      isInMadeFolder: (path) => isInMadeFolder(path, this.readEvents(), folders),
      realPath: (path) => resolveInCopy(path, settings.copy),
      entriesIn,
      ...supposed,
    });
    return this.#acceptsEdits && verdict.reason === "reviewMode"
      ? { ...verdict, action: "allow", reason: "workspace" }
      : verdict;
  }
}
