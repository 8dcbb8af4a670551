import { homedir } from "node:os";
import { MODES, type Mode } from "../core/events.ts";
import type { Effect, Verdict } from "../core/tool.ts";
import { realPath } from "../host/paths.ts";
import { consent } from "../i18n/consent.ts";
import { judge } from "../policy/policy.ts";
import type { Services } from "./services.ts";

/** One conversation's mode, and all else that the pure policy is asked with. */
export class Permissions {
  /** Settles once it is known whether the mode can be had. */
  ready: Promise<unknown> = Promise.resolve();
  #mode: Mode = "ask";
  readonly #userHome = realPath(homedir());

  /** `conversation` names the folder of large results that may be read unasked. */
  constructor(
    private readonly services: Services,
    private readonly conversation: string,
  ) {}

  get mode(): Mode {
    return this.#mode;
  }

  /** `auto` asks as `ask` does until a sandbox has been seen to work. */
  set mode(mode: Mode) {
    this.#mode = mode;
    if (mode !== "auto") return;
    const { sandbox, warn } = this.services;
    this.ready = sandbox.check().then((cause) => cause && this.#mode === "auto" && warn(consent.noSandbox(cause)));
  }

  /** A conversation that was left holding edits back still does when it is opened again. It never loosens the mode. */
  begin(wanted: Mode, left: Mode): void {
    const stricter = MODES.indexOf(left) < MODES.indexOf(wanted);
    const holdsBack = stricter && (left === "plan" || left === "review") && !this.services.settings.modeNamed;
    this.mode = holdsBack ? left : wanted;
  }

  /** The mode as the model will find it. */
  get modeInEffect(): Mode {
    return this.#mode === "auto" && !this.services.sandbox.ready ? "ask" : this.#mode;
  }

  judge(effect: Effect, tool: string): Verdict {
    const { settings, rules, sandbox, largeResults, instructions } = this.services;
    const { workspace, reinsHome, allow, deny, files } = settings;
    return judge(effect, tool, {
      mode: this.#mode,
      workspace,
      userHome: this.#userHome,
      reinsHome,
      allow: [...allow, ...rules.all],
      deny,
      sandboxReady: sandbox.ready,
      readable:
        effect.kind === "read" ? [largeResults.folderOf(this.conversation), ...instructions.readableFolders] : [],
      settingsFiles: files,
      realPath,
    });
  }
}
