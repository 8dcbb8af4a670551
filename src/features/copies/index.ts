import type { CliOption } from "../../session/commands/cli-command.ts";
import { SETTINGS_OPTIONS } from "../../session/commands/cli-options.ts";
import { type Feature, lazy } from "../../session/commands/feature.ts";
import { t } from "../../util/phrase.ts";
import { createCopyStages } from "./stages.ts";

const NAME = t("NAME", "名称");

export const ATTEMPTS_OPTION: CliOption = {
  name: "attempts",
  value: t("N|MODELS", "N|模型列表"),
  description: t(
    "run the task N times, or once per model, in workspace copies",
    "在副本中把任务运行 N 次，或用每个模型各运行一次",
  ),
};

export const copies: Feature = {
  createStages: createCopyStages,
  commands: [
    {
      name: "worktree",
      argument: "[NAME]",
      description: t(
        "Work in a named copy of the workspace, or list the copies",
        "在工作区的副本中工作，或列出已有副本",
      ),
      run: lazy(async () => (await import("./commands.ts")).worktree),
    },
    {
      name: "apply",
      argument: "[NAME]",
      description: t("Merge a copy's changes into the workspace", "把副本的改动合并到工作区"),
      needsIdle: true,
      run: lazy(async () => (await import("./commands.ts")).applyNamed),
    },
    {
      name: "try",
      argument: "[N | MODEL,MODEL] TASK",
      description: t("Run a task several times at once, and pick one result", "同时多次尝试一个任务，再从中选一个"),
      needsIdle: true,
      run: lazy(async () => (await import("./attempts.ts")).tryTask),
    },
  ],
  cliCommands: [
    {
      name: "apply",
      operands: { usage: NAME, min: 1, max: 1 },
      description: t("merge a copy's changes into the workspace", "把副本的改动合并到工作区"),
      options: [
        { name: "dry-run", description: t("show the diff, and change nothing", "只显示差异，不实际执行") },
        ...SETTINGS_OPTIONS,
      ],
      run: lazy(async () => (await import("./cli.ts")).apply),
    },
    {
      name: "copies",
      description: t("list the copies of this project", "列出本项目的副本"),
      options: SETTINGS_OPTIONS,
      subcommands: [
        {
          name: "copies remove",
          operands: { usage: t("NAME...", "名称..."), min: 1, max: Infinity },
          description: t("remove copies", "删除副本"),
          options: [
            {
              name: "force",
              description: t(
                "remove copies even if they hold work that was never applied",
                "即使其中有尚未应用的工作也删除",
              ),
            },
            ...SETTINGS_OPTIONS,
          ],
          run: lazy(async () => (await import("./cli.ts")).removeCopies),
        },
      ],
      run: lazy(async () => (await import("./cli.ts")).listCopies),
    },
  ],
};
