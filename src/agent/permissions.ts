import { homedir } from "node:os";
import { join } from "node:path";
import { MODES, type Mode } from "../core/events.ts";
import { messageOf } from "../core/text.ts";
import type { Effect, Verdict } from "../core/tool.ts";
import { readState, writeState } from "../host/files.ts";
import { realPath } from "../host/paths.ts";
import type { Sandbox } from "../host/sandbox/sandbox.ts";
import { consent } from "../i18n/consent.ts";
import type { Phrase } from "../i18n/phrase.ts";
import { judge } from "../policy/policy.ts";
import type { Settings } from "../settings/settings.ts";

/** The mode and the rules as they stand now, which the pure policy is asked with. */
export class Permissions {
  /** The rules that the user saved with "always" in this workspace. */
  saved: string[];
  #mode: Mode = "ask";
  #ready: Promise<unknown> = Promise.resolve();
  readonly #file: string;
  readonly #userHome = realPath(homedir());

  constructor(
    private readonly settings: Settings,
    private readonly sandbox: Sandbox,
    private readonly warn: (phrase: Phrase) => void,
  ) {
    this.#file = join(settings.store, "rules.json");
    this.saved = this.#read();
    this.mode = settings.mode;
  }

  get mode(): Mode {
    return this.#mode;
  }

  /** `auto` asks as `ask` does until a sandbox has been seen to work. */
  set mode(mode: Mode) {
    this.#mode = mode;
    if (mode !== "auto") return;
    this.#ready = this.sandbox
      .check()
      .then((cause) => cause && this.#mode === "auto" && this.warn(consent.noSandbox(cause)));
  }

  /** A conversation that was left holding edits back still does when it is opened again. It never loosens the mode. */
  resume(mode: Mode): void {
    const stricter = MODES.indexOf(mode) < MODES.indexOf(this.#mode);
    if (stricter && (mode === "plan" || mode === "review") && !this.settings.modeNamed) this.mode = mode;
  }

  /** The mode as the model will find it. */
  get modeInEffect(): Mode {
    return this.#mode === "auto" && !this.sandbox.ready ? "ask" : this.#mode;
  }

  get ready(): Promise<unknown> {
    return this.#ready;
  }

  judge(effect: Effect, tool: string, readable: string[]): Verdict {
    const { workspace, reinsHome, allow, deny, files } = this.settings;
    return judge(effect, tool, {
      mode: this.#mode,
      workspace,
      userHome: this.#userHome,
      reinsHome,
      allow: [...allow, ...this.saved],
      deny,
      sandboxReady: this.sandbox.ready,
      readable,
      settingsFiles: files,
      realPath,
    });
  }

  save(rules: string[]): void {
    this.#change((saved) => [...new Set([...saved, ...rules])]);
  }

  remove(rule: string): void {
    this.#change((saved) => saved.filter((other) => other !== rule));
  }

  /** Starts from the file, since another Reins may have changed it. */
  #change(change: (saved: string[]) => string[]): void {
    this.saved = change(this.saved);
    try {
      this.saved = change(this.#read());
      writeState(this.#file, { allow: this.saved });
    } catch (error) {
      this.warn(consent.rulesNotSaved(messageOf(error)));
    }
  }

  #read(): string[] {
    const { allow } = readState<{ allow: unknown }>(this.#file);
    return Array.isArray(allow) ? allow.filter((rule) => typeof rule === "string") : [];
  }
}
