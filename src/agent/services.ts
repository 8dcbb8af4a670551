import { join } from "node:path";
import { Extensions } from "../extensions/extensions.ts";
import { Instructions } from "../extensions/instructions.ts";
import { ConversationStore } from "../host/conversation-store.ts";
import { Processes } from "../host/processes.ts";
import { Sandbox } from "../host/sandbox/sandbox.ts";
import { Secrets } from "../host/secrets.ts";
import { Shell } from "../host/shell.ts";
import { Recorder, type RecorderOptions } from "../host/snapshots/recorder.ts";
import { SnapshotStore } from "../host/snapshots/store.ts";
import type { Phrase } from "../i18n/phrase.ts";
import { guardOn } from "../policy/paths.ts";
import type { Settings } from "../settings/settings.ts";
import { Toolbox } from "../tools/toolbox.ts";
import { LargeResults } from "./large-results.ts";
import { SavedRules } from "./saved-rules.ts";

/** What the conversations of one workspace share. No front end sees it. */
export class Services {
  readonly processes = new Processes();
  readonly toolbox = new Toolbox();
  readonly store: ConversationStore;
  readonly sandbox: Sandbox;
  readonly shell: Shell;
  readonly secrets: Secrets;
  readonly snapshots: SnapshotStore;
  readonly recording: RecorderOptions;
  readonly recorder: Recorder;
  readonly rules: SavedRules;
  readonly largeResults: LargeResults;
  readonly instructions: Instructions;
  readonly extensions: Extensions;

  constructor(
    readonly settings: Settings,
    readonly warn: (phrase: Phrase) => void,
  ) {
    const { workspace, reinsHome, env } = settings;
    const { processes, toolbox, isPrivate } = this;
    this.store = new ConversationStore(settings.store);
    this.sandbox = new Sandbox(workspace, reinsHome, processes);
    this.shell = new Shell(workspace, env, processes, this.sandbox);
    this.secrets = new Secrets(workspace);
    for (const [name, key] of settings.keys) this.secrets.addKey(name, key);
    this.snapshots = new SnapshotStore(join(settings.store, "snapshots"), settings.config.undo?.max_size_mb);
    this.recording = { workspace, reinsHome, store: this.snapshots, isPrivate, warn };
    this.recorder = new Recorder(this.recording);
    this.rules = new SavedRules(settings.store, warn);
    this.largeResults = new LargeResults(settings);
    this.instructions = new Instructions(settings, warn);
    this.extensions = new Extensions({ toolbox, workspace, processes, env, warn });
  }

  /** Whether reading a file needs consent. */
  readonly isPrivate = (path: string): boolean => guardOn(path, this.settings) !== undefined;

  async close(): Promise<void> {
    this.extensions.close();
    await Promise.all([this.processes.close(), this.recorder.close()]);
    this.sandbox.close();
    this.largeResults.prune();
  }
}
