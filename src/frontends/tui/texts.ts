import { joined } from "../../util/format.ts";
import { plural, t } from "../../util/phrase.ts";

/** The chat, the status line and the footer. */
export const texts = {
  hasKeyboard: (line: string) =>
    t(`Ctrl+] back to Reins · hidden from the model · ${line}`, `Ctrl+] 返回 Reins · 模型看不到这里 · ${line}`),
  commandAsks: t(
    "Your command waits for input. Ctrl+] gives it the keyboard.",
    "你的命令在等待输入，按 Ctrl+] 接管键盘。",
  ),
  noTerminal: t("No running command has a terminal.", "没有在终端中运行的命令。"),
  welcome: t(
    "Reins shows every step, asks before commands and can undo any turn.\n\nSay what you want done, or try /init and /help.",
    "Reins 会展示每一步，运行命令前先问你，任何回合都能撤销。\n\n说说你想做什么，或试试 /init 和 /help。",
  ),
  plan: t("Plan", "计划"),
  noModel: t("no model", "未选择模型"),
  context: (percent: number) => t(`ctx ${percent}%`, `上下文 ${percent}%`),
  tokens: (input: string, output: string, cached?: number) =>
    t(
      `${input} in${cached === undefined ? "" : ` (${cached}% cached)`} · ${output} out`,
      `输入 ${input}${cached === undefined ? "" : `（缓存 ${cached}%）`} · 输出 ${output}`,
    ),
  cached: (percent: number) => t(`${percent}% cached`, `缓存 ${percent}%`),
  thought: t("Thought:", "思考："),
  folded: (lines: number) => t(`… ${lines} more lines (Ctrl+O)`, `… 另有 ${lines} 行（Ctrl+O 展开）`),
  waiting: t("↳ waiting:", "↳ 待发送："),
  reading: (tokens: string) => t(`Waiting for the model to read ~${tokens} tokens`, `等待模型读完 ~${tokens} token`),
  thinking: t("Thinking", "思考中"),
  running: t("Running", "运行中"),
  writingCall: (name: string, size: string) =>
    t(`Writing ${name} (${size} characters)`, `正在生成 ${name}（${size} 字符）`),
  idleKeys: t("Shift+Tab mode · Ctrl+T trace · /help", "Shift+Tab 模式 · Ctrl+T 轨迹 · /help"),
  escInterrupts: t("Esc interrupts", "Esc 中断"),
  copying: t("Select with the mouse · Ctrl+X goes back", "可用鼠标选取 · Ctrl+X 返回"),
  scrolled: t("↓ more below (PageDown)", "↓ 下方还有内容（PageDown）"),
  againToLeave: t("Press Ctrl+C again to exit.", "再按一次 Ctrl+C 退出。"),
  offerGoOn: t("Enter continues", "按 Enter 继续"),
  offerWait: (time: string) => t(`Enter waits until ${time}, then continues`, `按 Enter 等到 ${time} 后自动继续`),
  waitingForReset: (time: string) =>
    t(`Continues at ${time} · Enter tries now · Esc cancels`, `将在 ${time} 继续 · Enter 立即重试 · Esc 取消`),
  offerRetry: t("Enter tries again", "按 Enter 重试"),
  offerPlan: t("Enter accepts the plan", "按 Enter 接受这个方案"),
  addComment: t("Add a comment", "附加说明"),
  planComment: t("What should the model keep in mind when it carries out the plan?", "执行计划时，希望模型注意什么？"),
  job: (id: number) => t(`job ${id}`, `后台任务 ${id}`),
  jobs: (count: number) => t(plural(count, "job"), `${count} 个后台任务`),
  toBackground: t("Ctrl+B to background · Esc interrupts", "Ctrl+B 转入后台 · Esc 中断"),
  takeBack: t("↑ edits the message", "↑ 编辑这条消息"),
  finding: t("Enter: previous match · Esc: done", "Enter 上一处 · Esc 结束查找"),
  isDone: t("Done", "已完成"),
  states: { waiting: t("? Needs you", "? 等你回答"), working: t("● Working", "● 处理中"), idle: t("Ready", "就绪") },
  cannotDraw: (cause: string) => t(`This part cannot be displayed: ${cause}`, `这部分无法显示：${cause}`),
  goOn: t("Go on.", "继续。"),
  carryOutIn: t("Carry out the plan in which mode?", "用哪种模式执行这个方案？"),
  planAccepted: t("I accept the plan. Carry it out.", "我接受这个方案，请开始执行。"),
  trust: t("Trust this folder until these files change", "信任此目录，直到这些文件发生变化"),
  distrust: t("Continue without them", "不加载，直接继续"),
  subagentCount: (n: number) => t(plural(n, "subagent"), `${n} 个子代理`),
  subagentAwaitsModel: t("waiting for the model", "等待模型回复"),
  subagentAwaitsApproval: t("waiting for approval", "等待调用获准"),
  earlierReads: (n: number) => t(`+${plural(n, "read")}`, `另有 ${n} 次查阅`),
  foldedReads: (n: number) => t(`${plural(n, "read")} · Ctrl+O`, `${n} 次查阅 · Ctrl+O`),
  placeholder: t("Ask anything · / commands · @ files · ! shell", "输入任何问题 · / 命令 · @ 文件 · ! 运行命令"),
  chip: (n: number, lines: number, characters: number) =>
    lines > 1
      ? t(`paste ${n}: ${lines} lines`, `粘贴 ${n}：${lines} 行`)
      : t(`paste ${n}: ${characters} characters`, `粘贴 ${n}：${characters} 字`),
  openPaste: t("Tab opens the paste", "Tab 展开粘贴的内容"),
  vimNormal: t("NORMAL · i to insert", "普通模式 · 按 i 输入"),
  imageChip: (n: number) => t(`image ${n}`, `图片 ${n}`),
  historyTitle: t("Earlier messages", "历史消息"),
  pick: t("↑↓ select · Enter choose · Esc back", "↑↓ 选择 · Enter 确定 · Esc 返回"),
  pickOrType: t("Type to filter · ↑↓ select · Enter choose · Esc back", "输入以筛选 · ↑↓ 选择 · Enter 确定 · Esc 返回"),
  pickSeveral: t(
    "Space tick · a all · ↑↓ select · Enter confirm · Esc back",
    "空格 勾选 · a 全选 · ↑↓ 选择 · Enter 确定 · Esc 返回",
  ),
  pickAndScroll: t(
    "PageDown shows more · ↑↓ select · Enter choose · Esc back",
    "PageDown 查看更多 · ↑↓ 选择 · Enter 确定 · Esc 返回",
  ),
  prompt: t("Enter confirm · Ctrl+J new line · Esc back", "Enter 确定 · Ctrl+J 换行 · Esc 返回"),
  promptOneLine: t("Enter confirm · Esc back", "Enter 确定 · Esc 返回"),
  pager: t("Esc back · ↑↓ PageUp PageDown scroll · c copy", "Esc 返回 · ↑↓ PageUp PageDown 滚动 · c 复制"),
  inspector: t(
    "Esc back · ↑↓ select · Enter open · r rewind · / filter · f failures · c copy",
    "Esc 返回 · ↑↓ 选择 · Enter 展开 · r 回退 · / 筛选 · f 只看失败 · c 复制",
  ),
  filter: t("Type to filter · Enter keep · Esc clear", "输入以筛选 · Enter 保留 · Esc 清除"),
  failuresOnly: t("failures", "只看失败"),
  noRows: t("No rows.", "没有内容。"),
  outOfView: (above: number, below: number) =>
    t(
      joined([below > 0 && `${plural(below, "line")} below: PageDown`, above > 0 && `${above} above: PageUp`]),
      joined([below > 0 && `下方还有 ${below} 行：PageDown`, above > 0 && `上方还有 ${above} 行：PageUp`]),
    ),
  noSuspend: t(
    "Windows cannot suspend a program. Open another tab instead.",
    "Windows 无法挂起程序，请另开一个标签页。",
  ),
  offerAccess: (names: string) =>
    t(`Enter lets the sandbox access ${names} and continues`, `按 Enter 向沙箱放行 ${names} 并继续`),
  accessGranted: (names: string) =>
    t(`I have let the sandbox access ${names}. Continue.`, `我已向沙箱放行 ${names}，请继续。`),
  sandboxBadge: t("sandbox", "沙箱"),
  trustQuestion: t("Trust this folder?", "信任这个目录吗？"),
  tabToAnswer: t("You are typing in the input box. Press Tab to answer.", "按键仍在输入框中，按 Tab 来回答。"),
  withheld: t("A hook blocked this message, so the model did not get it.", "钩子拦下了这条消息，模型没有收到。"),
  scopes: { all: t("This conversation", "整个会话"), turn: t("The last turn", "最近一个回合") },
  files: (n: number) => t(plural(n, "file"), `${n} 个文件`),
  hunk: (n: number, of: number) => t(`hunk ${n}/${of}`, `第 ${n}/${of} 处`),
  reviewKeys: t(
    "Esc · n p hunk · ←→ file · t turn/all · x revert · c comment · e edit · w why",
    "Esc 返回 · n p 改动 · ←→ 文件 · t 范围 · x 还原 · c 评论 · e 编辑 · w 来由",
  ),
  noChanges: t("There are no changes.", "没有改动。"),
  reverted: t("Reverted. Press u to restore it.", "已还原，按 u 可恢复。"),
  putBack: t("The change is restored.", "已恢复这处改动。"),
  nothingToPutBack: t("You have reverted nothing here.", "你还没有在这里还原过改动。"),
  commentOn: (place: string) => t(`Your comment on ${place}`, `评论 ${place}`),
  commented: t("The model will get the comment with your next message.", "评论会随你的下一条消息发给模型。"),
  offerComments: t("Enter sends your comments", "按 Enter 发送你的评论"),
  heedComments: t("Act on my comments.", "请按我的评论修改。"),
  lineIsGone: t("That line is no longer in the file.", "文件中已经没有这一行了。"),
  editorFailed: t("The editor failed. Check $EDITOR.", "编辑器运行失败，请检查 $EDITOR。"),
};
