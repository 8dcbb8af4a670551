import { type Phrase, t } from "../../util/phrase.ts";

/** All keyboard shortcuts, as `/help` lists them. */
export const KEYS: { title: Phrase; keys: [string, Phrase][] }[] = [
  {
    title: t("Working", "对话"),
    keys: [
      ["Enter", t("Send the message, even while the model is working", "发送消息，模型工作时也可以发送")],
      ["Esc", t("Interrupt", "中断")],
      [
        "Ctrl+C",
        t("Clear the input, or else interrupt; press twice to exit", "清空输入，输入为空时中断；连按两次退出"),
      ],
      ["Ctrl+D", t("Exit, when the input is empty", "输入为空时退出")],
      ["Shift+Tab", t("Next mode: plan, review, ask, auto", "切换模式：plan、review、ask、auto")],
      [
        "Ctrl+S Alt+1…9",
        t("Show the next open conversation, or the one with that number", "切换到下一个或指定编号的会话"),
      ],
      ["PageUp PageDown", t("Scroll the chat (or use the mouse wheel)", "滚动对话，也可用滚轮")],
      ["Ctrl+O", t("Unfold or fold output, diffs and reasoning", "展开或折叠输出、差异和思考过程")],
      ["Ctrl+X", t("Show only the chat, to select text with the mouse", "只显示对话，便于用鼠标选取")],
      [
        "Ctrl+B",
        t("On an empty input: move the running command to the background", "输入为空时：把正在运行的命令转入后台"),
      ],
      ["Ctrl+]", t("Take over the keyboard of a job on a terminal, or give it back", "接管或交还终端任务的键盘")],
      ["Alt+, Alt+.", t("Move the split between the chat and the trace", "移动对话和轨迹之间的分隔线")],
      ["Ctrl+Z", t("Suspend Reins; type fg to resume", "挂起，用 fg 恢复")],
    ],
  },
  {
    title: t("The input", "输入"),
    keys: [
      ["Ctrl+J Shift+Enter", t("New line (Alt+Enter too)", "换行（也可用 Alt+Enter）")],
      ["Up Down Ctrl+P/N", t("Move between lines, then through earlier messages", "在行间移动，到头后翻看历史消息")],
      ["Up", t("On an empty input: edit the queued message", "输入为空时：修改待发送的消息")],
      ["Ctrl+R", t("Search earlier messages", "搜索历史消息")],
      ["Ctrl+V Alt+V", t("Attach the clipboard's image", "附加剪贴板中的图片")],
      ["Ctrl+A/E Home End", t("Start and end of the line", "行首、行尾")],
      ["Ctrl+B/F", t("Move back or forward one character", "向左或向右移动一个字")],
      ["Alt+B/F", t("Move back or forward one word", "向左或向右移动一个词")],
      ["Ctrl+W Alt+D", t("Delete the previous or the next word", "删除前一个或后一个词")],
      ["Ctrl+U/K", t("Delete to the start or the end of the line", "删到行首或行尾")],
      ["Ctrl+Y", t("Paste the deleted text back", "粘回删除的内容")],
      ["Ctrl+G", t("Write in $EDITOR", "用 $EDITOR 编辑")],
      ["/", t("Start a command", "输入命令")],
      ["@", t("Attach @file, @file:20-30 or @folder/", "附加 @文件、@文件:20-30 或 @目录/")],
      ["Tab", t("Complete a command or a path, or expand a long paste", "补全命令或路径，或展开折叠的粘贴")],
      ["!", t("Run your own command and share its output", "运行你自己的命令，并把输出告诉模型")],
    ],
  },
  {
    title: t("Approval cards", "审批卡片"),
    keys: [
      ["y", t("Allow once", "同意一次")],
      ["a", t("Always allow, and save the rule that is shown", "始终允许，并保存所示规则")],
      ["n", t("Refuse", "拒绝")],
      ["t", t("Refuse, and tell the model why", "拒绝并告诉模型原因")],
      ["s", t("Run commands in the sandbox from now on", "此后在沙箱中运行命令")],
      [
        "l",
        t("Allow all the listed commands, or the rest of this turn's edits", "同意列出的全部命令，或本回合其余的修改"),
      ],
      ["r", t("Rehearse the command in a throwaway copy", "在一次性副本中预演命令")],
      ["d", t("Show the diffs of the rehearsal", "查看预演的差异")],
      ["e", t("Edit the command", "修改命令")],
      ["?", t("Show or hide the explanations", "显示或隐藏说明")],
      ["Left Right Enter", t("Select an answer without typing its letter", "不用字母键也能选择")],
      ["Tab", t("Switch between the input box and the approval card", "在输入框和审批卡片之间切换")],
    ],
  },
  {
    title: t("The trace", "轨迹"),
    keys: [
      ["Ctrl+T", t("Move to the trace (Esc goes back)", "进入轨迹（按 Esc 返回）")],
      ["Up Down", t("Select a row (Enter opens it)", "选择一行（按 Enter 展开）")],
      ["/", t("Filter the rows by text", "按文字筛选")],
      ["f", t("Show only failures", "只看失败")],
      ["c", t("Copy the row", "复制这一行")],
      ["r", t("Rewind files and conversation to just before this step", "把文件和对话回退到这一步之前")],
    ],
  },
  {
    title: t("The review (/diff)", "审阅（/diff）"),
    keys: [
      ["n p", t("Go to the next or the previous hunk", "下一处或上一处改动")],
      ["Up Down", t("Move one line", "逐行移动")],
      ["Right Left", t("Go to the next or the previous file", "下一个或上一个文件")],
      ["t", t("Switch between the last turn and all turns", "在上一回合和全部回合之间切换")],
      ["x", t("Revert the hunk", "还原这处改动")],
      ["u", t("Bring back the hunk that you reverted", "恢复刚才还原的改动")],
      ["c", t("Write a comment for the model", "写一条给模型的评论")],
      ["e", t("Open the line in $EDITOR", "用 $EDITOR 打开这一行")],
      ["w", t("Show why the line was written", "查看这一行的来由")],
    ],
  },
];
