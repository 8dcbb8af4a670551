import type { LimitFunction } from "p-limit";
import type { Approver, Tool } from "../core/tool.ts";
import type { ToolContext } from "../tools/context.ts";
import type { ConversationLog } from "./conversation-log.ts";
import type { Models } from "./models.ts";
import type { Permissions } from "./permissions.ts";
import type { Services } from "./services.ts";
import type { Snapshots } from "./stages/snapshots.ts";

/** What a subagent has in place of the usual. */
export interface Profile {
  name: string;
  role: string;
  maxSteps: number;
  readOnly: boolean;
  offers(tool: Tool): boolean;
}

/** What a conversation shares with its subagents. */
export interface Shared {
  services: Services;
  permissions: Permissions;
  snapshots: Snapshots;
  oneQuestion: LimitFunction;
  oneHook: LimitFunction;
}

/** What the turns of one conversation or subagent work with. */
export interface Parts extends Shared {
  conversationLog: ConversationLog;
  /** Asked at each step, as the user may switch model. */
  models(): Models;
  approve?: Approver;
  delegate: ToolContext["delegate"];
  profile?: Profile;
}
