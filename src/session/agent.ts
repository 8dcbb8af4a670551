import type { LimitFunction } from "p-limit";
import type { Approver } from "../core/approval.ts";
import type { Asker } from "../core/question.ts";
import type { Tool } from "../core/tool.ts";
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

/** Everything that a conversation or a subagent needs in order to run turns. */
export interface Agent {
  project: Project;
  checkout: Checkout;
  conversationLog: ConversationLog;
  /** A conversation shares this field and the next three with its subagents. */
  permissions: Permissions;
  steps: StepRecorder;
  jobs: Jobs;
  /** Queues questions to the user, so that only one is open at a time. */
  oneQuestion: LimitFunction;
  /** Called at each step, because the user may switch models during a turn. */
  models(): Models;
  /** Asks the user for approval. Absent if the front end cannot ask. */
  approve?: Approver;
  /** Asks the user a question from the model. Absent if nobody can answer. */
  ask?: Asker;
  /** The subagent's profile. Absent for the main conversation. */
  profile?: Profile;
}
