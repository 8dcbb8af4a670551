import { join } from "node:path";
import { type ContextWindow, tokensForResult } from "../core/compaction.ts";
import type { Changes, PlanStep } from "../core/events.ts";
import type { Gate } from "../core/gate.ts";
import { isInside } from "../core/paths.ts";
import type { Approver } from "../core/tool.ts";
import { Extensions } from "../extensions/extensions.ts";
import { Instructions } from "../extensions/instructions.ts";
import { realPath } from "../host/paths.ts";
import { Processes } from "../host/processes.ts";
import { Sandbox } from "../host/sandbox/sandbox.ts";
import { Secrets } from "../host/secrets.ts";
import { Shell } from "../host/shell.ts";
import { Recorder } from "../host/snapshots/recorder.ts";
import { SnapshotStore } from "../host/snapshots/store.ts";
import type { Phrase } from "../i18n/phrase.ts";
import { guardOn } from "../policy/paths.ts";
import type { Settings } from "../settings/settings.ts";
import { Toolbox } from "../tools/toolbox.ts";
import type { ConversationLog } from "./conversation-log.ts";
import { LargeResults } from "./large-results.ts";
import { Permissions } from "./permissions.ts";

/** What belongs to the workspace and so outlasts any one conversation: tools, processes, rules, snapshots. */
export class Workshop {
  readonly processes = new Processes();
  readonly shell: Shell;
  readonly secrets: Secrets;
  readonly snapshots: SnapshotStore;
  readonly recorder: Recorder;
  readonly permissions: Permissions;
  readonly overflow: LargeResults;
  readonly instructions: Instructions;
  readonly toolbox: Toolbox;
  readonly extensions: Extensions;
  readonly #sandbox: Sandbox;

  constructor(
    readonly settings: Settings,
    current: { journal(): ConversationLog; window(): ContextWindow | undefined; setPlan(steps: PlanStep[]): void },
    warn: (phrase: Phrase) => void,
  ) {
    const { workspace, reinsHome, env } = settings;
    const { processes, isPrivate } = this;
    this.#sandbox = new Sandbox(workspace, reinsHome, processes);
    this.shell = new Shell(workspace, env, processes, this.#sandbox);
    this.secrets = new Secrets(workspace);
    for (const [name, key] of settings.keys) this.secrets.addKey(name, key);
    this.snapshots = new SnapshotStore(join(settings.store, "snapshots"));
    this.recorder = new Recorder({ workspace, reinsHome, store: this.snapshots, isPrivate, warn });
    this.permissions = new Permissions(settings, this.#sandbox, warn);
    this.overflow = new LargeResults(settings, () => {
      const window = current.window();
      return window ? tokensForResult(current.journal().history, window) : Infinity;
    });
    this.instructions = new Instructions(settings, warn);
    this.toolbox = new Toolbox({
      workspace,
      shell: this.shell,
      processes,
      get seen() {
        return current.journal().seen;
      },
      resultLimit: () => this.overflow.room,
      isPrivate,
      setPlan: current.setPlan,
    });
    this.extensions = new Extensions({ toolbox: this.toolbox, workspace, processes, env, warn });
  }

  readonly isPrivate = (path: string): boolean => guardOn(path, this.settings) !== undefined;

  gateFor({ root, log }: ConversationLog, approve?: Approver): Gate {
    const { permissions, recorder, secrets, overflow, instructions } = this;
    const readable = (): string[] => [
      overflow.folderOf(root),
      ...instructions.userSkillFolders,
      // A skill is often a link to a folder elsewhere.
      ...instructions.skills
        .filter(({ path }) => instructions.userSkillFolders.some((folder) => isInside(path, folder)))
        .map(({ path }) => realPath(join(path, ".."))),
    ];
    return {
      tools: this.toolbox.tools,
      approve,
      secrets,
      policy: (effect, tool) => permissions.judge(effect, tool, effect.kind === "read" ? readable() : []),
      saveRules: (rules) => permissions.save(rules),
      fit: async (text) => overflow.fit(text, root),
      async record(effect, of, signal, work) {
        const report = ({ diff, ...changes }: Changes): void =>
          void log.append({ type: "changes", of, ...changes, diff: diff && secrets.mask(diff) });
        if (effect.kind === "read" || effect.kind === "write") secrets.consider(effect.path);
        if (effect.kind === "write") return recorder.aroundWrite(effect.path, work, report);
        if (effect.kind !== "command" && (effect.kind !== "external" || effect.readOnly)) return work();
        // The command may have made a `.env` of its own.
        return recorder.aroundCommand(signal, work, report).finally(() => secrets.discover(1));
      },
    };
  }

  async close(): Promise<void> {
    this.extensions.close();
    await Promise.all([this.processes.close(), this.recorder.close()]);
    this.#sandbox.close();
    this.overflow.prune();
  }
}
