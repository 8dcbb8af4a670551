import type { CliOption } from "../../session/commands/cli-command.ts";
import { OPTIONS, STORED_OPTIONS } from "../../session/commands/cli-options.ts";
import { type Feature, lazy } from "../../session/commands/feature.ts";
import { t } from "../../util/phrase.ts";
import { recoverSteps, warnOfUnfinishedUndo } from "./actions.ts";

const DRY_RUN: CliOption = {
  name: "dry-run",
  description: t("list what would happen, and change nothing", "只列出将要发生的改动，不实际执行"),
};

export const undo: Feature = {
  createStages: (agent) => ({
    turn: { prepare: () => recoverSteps(agent) },
    afterKill: () => warnOfUnfinishedUndo(agent),
  }),
  commands: [
    {
      name: "undo",
      argument: "[files | conversation]",
      description: t("Undo the last turn, or only its files or messages", "撤销上一回合，或只撤销其中的文件或对话"),
      needsIdle: true,
      run: lazy(async () => (await import("./commands.ts")).undoTurn),
    },
    {
      name: "redo",
      description: t("Redo what was undone", "重做刚才撤销的内容"),
      needsIdle: true,
      run: lazy(async () => (await import("./commands.ts")).redoTurn),
    },
    {
      name: "rewind",
      description: t("Go back to before an earlier turn", "回退到之前的某个回合"),
      needsIdle: true,
      run: lazy(async () => (await import("./commands.ts")).rewind),
    },
  ],
  cliCommands: [
    {
      name: "undo",
      description: t("undo the last turn", "撤销最近一个回合"),
      options: [
        DRY_RUN,
        {
          name: "files-only",
          excludes: "conversation-only",
          description: t("restore the files, and keep the messages", "只还原文件，保留对话"),
        },
        {
          name: "conversation-only",
          description: t("undo the messages, and keep the files", "只撤销对话，保留文件"),
        },
        ...STORED_OPTIONS,
        OPTIONS.addDir,
      ],
      run: lazy(async () => (await import("./cli.ts")).undoOrRedo),
    },
    {
      name: "redo",
      description: t("redo what was undone", "重做刚才撤销的内容"),
      options: [DRY_RUN, ...STORED_OPTIONS, OPTIONS.addDir],
      run: lazy(async () => (await import("./cli.ts")).undoOrRedo),
    },
  ],
};
