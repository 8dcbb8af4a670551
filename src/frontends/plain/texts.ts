import { t } from "../../util/phrase.ts";

export const texts = {
  typingIntoProgram: (back: string, end: string) =>
    t(
      `Your lines now go to the program, and the model does not see them. ${back} gives the keyboard back, and ${end} ends the program's input.`,
      `现在输入的每一行都会发给该程序，模型看不到。${back} 交还键盘，${end} 结束程序的输入。`,
    ),
  welcome: (model: string, folder: string) =>
    t(
      `Reins, with ${model} in ${folder}. One line is one message. Type /help to list the commands, or exit to quit.`,
      `Reins 正在 ${folder} 中使用 ${model}。每行是一条消息。/help 列出命令，输入 exit 退出。`,
    ),
  started: t("Started a new conversation.", "已开始新会话。"),
  opened: (title: string) => t(`Opened the conversation "${title}".`, `已打开会话“${title}”。`),
  leavePlanMode: t(
    "To carry out the plan, choose another mode with /mode, and then tell the model to start.",
    "要执行这个方案，请先用 /mode 切换模式，再让模型开始。",
  ),
  selected: t("selected", "已选"),
  pickOne: t("Type a number or a name. An empty line cancels.", "请输入编号或名称。空行表示取消。"),
  pickSeveral: t(
    "Type numbers or ranges, as in 1 3-5, or all, or none. ok keeps the selected ones. An empty line cancels.",
    "请输入编号或范围（如 1 3-5），或 all（全选）、none（不选）。ok 保留已选项。空行表示取消。",
  ),
  notAChoice: (typed: string) => t(`"${typed}" is not one of the choices.`, `“${typed}”不在可选项中。`),
  currentText: (text: string) => t(`Current text: ${text}`, `当前内容：${text}`),
  severalLines: t("End with an empty line.", "输入空行结束。"),
  answerFirst: t(
    "Answer this question before you run a command. To give a reason that starts with a slash, put n before it.",
    "请先回答这个问题，再运行命令。如果理由以斜杠开头，请在前面加上 n。",
  ),
  copyNeedsTerminal: t("Copying needs a terminal, and the output is piped.", "复制需要终端，但输出已被重定向。"),
  plainChoices: (more: string[]) =>
    t(
      `Answer y, ${more.map((choice) => `${choice}, `).join("")}n, or n and your reason:`,
      `请回答 y、${more.map((choice) => `${choice}、`).join("")}n，或 n 加上理由：`,
    ),
};
