import type { LimitFunction } from "p-limit";
import type { Approver, Tool } from "../core/tool.ts";
import type { Jobs } from "../sandbox/jobs.ts";
import type { Checkout } from "./checkout.ts";
import type { ConversationLog } from "./conversation-log.ts";
import type { Models } from "./models.ts";
import type { Permissions } from "./permissions.ts";
import type { Project } from "./project.ts";
import type { StepRecorder } from "./step-recorder.ts";

/** How a subagent differs from the conversation's own agent. */
export interface Profile {
  name: string;
  role: string;
  maxSteps: number;
  readOnly: boolean;
  offers(tool: Tool): boolean;
}

/** What the turns of a conversation, or of one of its subagents, work with. */
export interface Agent {
  project: Project;
  checkout: Checkout;
  conversationLog: ConversationLog;
  /** A conversation shares these four with its subagents. */
  permissions: Permissions;
  steps: StepRecorder;
  jobs: Jobs;
  /** Holds a question back while another is open. */
  oneQuestion: LimitFunction;
  /** Asked at each step, as the user may switch model. */
  models(): Models;
  /** Absent where nobody can be asked. */
  approve?: Approver;
  /** Present for a subagent. */
  profile?: Profile;
}
