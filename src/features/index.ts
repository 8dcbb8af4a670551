import type { CliCommand } from "../session/commands/cli-command.ts";
import type { Feature } from "../session/commands/feature.ts";
import type { Command } from "../session/commands/session.ts";
import { aside } from "./aside/index.ts";
import { awareness } from "./awareness/index.ts";
import { changes } from "./changes/index.ts";
import { coaching } from "./coaching/index.ts";
import { commit } from "./commit/index.ts";
import { context } from "./context/index.ts";
import { conversations } from "./conversations/index.ts";
import { copies } from "./copies/index.ts";
import { doctor } from "./doctor/index.ts";
import { exit } from "./exit/index.ts";
import { help } from "./help/index.ts";
import { hooks } from "./hooks/index.ts";
import { instructions } from "./instructions/index.ts";
import { jobs } from "./jobs/index.ts";
import { limits } from "./limits/index.ts";
import { mcp } from "./mcp/index.ts";
import { models } from "./models/index.ts";
import { outputSchema } from "./output-schema/index.ts";
import { past } from "./past/index.ts";
import { permissions } from "./permissions/index.ts";
import { plugins } from "./plugins/index.ts";
import { prefetch } from "./prefetch/index.ts";
import { questions } from "./questions/index.ts";
import { receipt } from "./receipt/index.ts";
import { rehearsal } from "./rehearsal/index.ts";
import { subagents } from "./subagents/index.ts";
import { trace } from "./trace/index.ts";
import { undo } from "./undo/index.ts";
import { workflow } from "./workflow/index.ts";
import { writers } from "./writers/index.ts";

/** Every feature. Menus list the commands in this order, and the first feature's stages are the outermost. */
export const FEATURES: Feature[] = [
  help,
  // Awareness comes before the hooks, so that it records each file after a formatter hook has changed it.
  awareness,
  copies,
  hooks,
  rehearsal,
  undo,
  changes,
  commit,
  // The receipt comes after the limits, which may still revert files when a turn ends.
  limits,
  receipt,
  past,
  models,
  permissions,
  conversations,
  aside,
  writers,
  context,
  workflow,
  instructions,
  subagents,
  plugins,
  mcp,
  // This comes after the other features that expand a message, because only the first expansion is used.
  prefetch,
  coaching,
  // This comes after every feature that can make the model continue, so that it checks the final answer.
  outputSchema,
  questions,
  jobs,
  trace,
  doctor,
  // `/exit` is last in the menu, so that a few letters and Enter do not exit by accident.
  exit,
];

export const COMMANDS: readonly Command[] = FEATURES.flatMap(({ commands = [] }) => commands);

export const FEATURE_CLI_COMMANDS: readonly CliCommand[] = FEATURES.flatMap(({ cliCommands = [] }) => cliCommands);
