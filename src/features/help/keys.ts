import { type Phrase, t } from "../../util/phrase.ts";

/** Every key, for `/help`. */
export const KEYS: { title: Phrase; keys: [string, Phrase][] }[] = [
  {
    title: t("Working", "对话"),
    keys: [
      ["Enter", t("Send; a working model gets it with its next request", "发送；模型工作时，会在下一次请求前送达")],
      ["Esc", t("Interrupt", "中断")],
      ["Ctrl+C", t("Interrupt, or clear the input; press twice to exit", "中断，或清空输入；连按两次退出")],
      ["Ctrl+D", t("Exit, when the input is empty", "输入为空时退出")],
      ["Shift+Tab", t("Next mode: plan, review, ask, auto", "切换模式：plan、review、ask、auto")],
      ["PageUp PageDown", t("Scroll the chat (or use the mouse wheel)", "滚动对话，也可用滚轮")],
      ["Ctrl+O", t("Unfold or fold output, diffs and reasoning", "展开或折叠输出、差异和思考过程")],
      ["Ctrl+X", t("Show only the chat, to select text with the mouse", "只显示对话，便于用鼠标选取")],
      [
        "Ctrl+B",
        t("On an empty input: move the running command to the background", "输入为空时：把正在运行的命令转入后台"),
      ],
      ["Alt+, Alt+.", t("Move the split between the chat and the trace", "移动对话和轨迹之间的分隔线")],
      ["Ctrl+Z", t("Suspend Reins; type fg to resume", "挂起，用 fg 恢复")],
    ],
  },
  {
    title: t("The input", "输入"),
    keys: [
      ["Ctrl+J Shift+Enter", t("New line (Alt+Enter too)", "换行（也可用 Alt+Enter）")],
      [
        "Up Down Ctrl+P/N",
        t("Move between lines; edit a queued message; history", "在行间移动；撤回待发送的消息；历史消息"),
      ],
      ["Ctrl+R", t("Search earlier messages", "搜索历史消息")],
      ["Ctrl+V Alt+V", t("Attach the clipboard's image", "附加剪贴板中的图片")],
      ["Ctrl+A/E Home End", t("Start and end of the line", "行首、行尾")],
      ["Ctrl+B/F Alt+B/F", t("Back and forward by character, by word", "按字、按词前后移动")],
      ["Ctrl+W Alt+D", t("Delete the word before, after", "删除前一个词、后一个词")],
      ["Ctrl+U/K Ctrl+Y", t("Delete to the line's start or end; paste it back", "删到行首或行尾；粘回删除的内容")],
      ["Ctrl+G", t("Write in $EDITOR", "用 $EDITOR 编辑")],
      [
        "/ @ Tab",
        t(
          "A command; attach @file, @file:20-30 or @folder/; complete",
          "命令；附加 @文件、@文件:20-30 或 @目录/；补全",
        ),
      ],
      ["!", t("Run your own command and share its output", "运行你自己的命令，并把输出告诉模型")],
    ],
  },
  {
    title: t("Approval cards", "审批卡片"),
    keys: [
      ["y a n", t("Yes; always, saving the rule shown; no", "同意；始终允许（保存所示规则）；拒绝")],
      ["s l", t("Use the sandbox from now on; yes to all listed commands", "此后在沙箱中运行；同意本回复的全部命令")],
      ["r d", t("Rehearse the command in a throwaway copy; see its diffs", "在一次性副本中预演命令；查看它的差异")],
      ["e t", t("Edit the command; no, and tell the model why", "修改命令；拒绝并告诉模型原因")],
      ["Left Right Enter", t("Select an answer without its letter", "不用字母键也能选择")],
      ["Tab", t("Switch between the input box and the card", "在草稿和卡片之间切换")],
    ],
  },
  {
    title: t("The trace", "轨迹"),
    keys: [
      [
        "Ctrl+T",
        t("Focus it; Up and Down select, Enter opens, Esc goes back", "进入；上下键选择，Enter 展开，Esc 返回"),
      ],
      ["/ f c", t("Filter by text; only failures; copy the row", "按文字筛选；只看失败；复制这一行")],
      ["r", t("Rewind files and conversation to just before this step", "把文件和对话回退到这一步之前")],
    ],
  },
  {
    title: t("The review (/diff)", "审阅（/diff）"),
    keys: [
      ["n p Up Down", t("Next and previous hunk; line by line", "下一处、上一处改动；逐行移动")],
      ["Right Left t", t("Next and previous file; this turn or all", "下一个、上一个文件；本回合或全部")],
      ["x u", t("Revert the hunk; restore it", "还原这处改动；恢复刚才还原的改动")],
      ["c e w", t("Comment; open the line in $EDITOR; why it was written", "评论；用 $EDITOR 打开这一行；查看来由")],
    ],
  },
];
