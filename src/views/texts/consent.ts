import type { Danger, Judgement } from "../../core/approval.ts";
import type { Decision, Mode, Reason } from "../../core/events/decision.ts";
import { withTilde } from "../../util/paths.ts";
import { compose, type Phrase, t } from "../../util/phrase.ts";

const REASONS: Record<Reason, Phrase> = {
  harmless: t("harmless", "无害"),
  workspace: t("inside the workspace", "在工作区内"),
  rule: t("allowed by your rule", "你的规则已允许"),
  sandbox: t("runs in the sandbox", "在沙箱中运行"),
  fullMode: t("full mode", "full 模式"),
  planMode: t("plan mode", "plan 模式"),
  reviewMode: t("review mode", "review 模式"),
  noRule: t("no rule yet", "还没有规则"),
  notLiteral: t(
    "uses shell expansion or complex syntax, so no rule can allow it",
    "含有 shell 展开或复杂语法，无法用规则放行",
  ),
  variable: t("sets a variable that may change which code runs", "设置的变量可能改变运行的代码"),
  runsInput: t("what the command does depends on its input, so no rule can allow it", "行为取决于输入，无法用规则放行"),
  tooWide: t("involves too many files to check", "涉及的文件太多，无法逐一检查"),
  redirection: t("redirects to or from a file", "含有文件重定向"),
  hiddenCharacters: t("contains invisible characters", "含有不可见字符"),
  leavesSandbox: t("asks to leave the sandbox", "要求在沙箱外运行"),
  outside: t("outside the workspace", "在工作区之外"),
  check: t("a check that you asked for", "你要求运行的检查"),
  protected: t("a protected path: it can affect what runs later", "受保护的路径，可能影响以后的运行"),
  secret: t("may contain secrets", "可能含有机密"),
  dangerous: t("dangerous", "危险"),
  noUndo: t("undo may not be able to reverse it", "可能无法撤销"),
  refused: t("refused in every mode", "任何模式下都会拒绝"),
  denyRule: t("forbidden by your rule", "你的规则已禁止"),
  privateAddress: t("the host name resolves to a private address", "这个域名指向内网地址"),
  hook: t("stopped by your hook", "被你的钩子拦下"),
  gateError: t("the permission check failed with an error", "权限检查出错"),
};

const DANGERS: Record<Danger, Phrase> = {
  delete: t("deletes whole folders", "会递归删除"),
  sudo: t("runs as another user", "以其他用户身份运行"),
  disk: t("writes raw data to a disk or file", "直接向磁盘或文件写入原始数据"),
  forcePush: t("overwrites remote history", "会覆盖远程历史"),
  discard: t("throws away uncommitted work", "会丢弃未提交的改动"),
  download: t("runs code from the network", "会运行从网络下载的代码"),
  permissions: t("changes permissions recursively", "会递归修改权限"),
  publish: t("publishes a package", "会发布软件包"),
  power: t("shuts down or restarts the machine", "会关机或重启"),
};

export const MODE_MEANINGS: Record<Mode, Phrase> = {
  plan: t("reads and proposes a plan; changes nothing", "只查看并提出方案，不做改动"),
  review: t("asks before edits and commands", "修改和命令都先询问"),
  ask: t("applies edits; asks before commands", "修改直接生效，命令先询问"),
  auto: t("runs commands in a sandbox without asking", "命令在沙箱中自动运行"),
  full: t("never asks, and uses no sandbox", "一律不询问，也没有沙箱"),
};

/** Describes a rule in words, without its `like:` prefix or `$` suffix. */
function showRule(rule: string): Phrase {
  const [, kind, name = ""] = /^(like|host|tool|pattern|secret|protect|only):(.*)/s.exec(rule) ?? [];
  if (kind === "like") return t(`"${name}" with safe arguments`, `"${name}"（限安全参数）`);
  if (kind === "pattern") return t(`"${name}"`, `"${name}"`);
  if (kind === "secret") return t(`${name} must not be read`, `不得读取 ${name}`);
  if (kind === "protect") return t(`${name} must not change`, `不得修改 ${name}`);
  if (kind === "only") return t(`only ${name} may change`, `只允许修改 ${name}`);
  if (kind === "host") return t(`the host ${name}`, `主机 ${name}`);
  if (kind === "tool") return t(`the tool ${name}`, `工具 ${name}`);
  if (rule.endsWith(" $")) return t(`exactly "${rule.slice(0, -2)}"`, `仅限 "${rule.slice(0, -2)}" 这一条`);
  return t(`"${rule}" with any arguments`, `"${rule}"（不限参数）`);
}

export const showRules = (rules: string[] = []): Phrase =>
  compose((language) => rules.map((rule) => showRule(rule)[language]).join(t(", ", "、")[language]));

export const explainJudgement = ({ reason, danger, rules, word }: Omit<Judgement, "action">): Phrase =>
  compose((language) => {
    const why = REASONS[reason]?.[language] ?? reason;
    const detail = (text: string): string => `${why}${t(": ", "：")[language]}${text}`;
    if (danger) return detail(DANGERS[danger][language]);
    if (reason === "rule" || reason === "denyRule") return detail(showRules(rules)[language]);
    if (word === undefined) return why;
    return reason === "noRule" ? t(`no rule covers ${word}`, `没有规则覆盖 ${word}`)[language] : detail(word);
  });

/** Explains who allowed or denied a call, and why. */
export function explainDecision(decision: Decision): Phrase {
  const { allowed, by, always, command, comment, rules, fromNowOn, opened, together } = decision;
  const why = explainJudgement(decision);
  if (by === "nobody") return t(`nobody to ask (${why.en})`, `无人可询问（${why.zh}）`);
  if (by === "policy") return why;
  if (!allowed) return t(`you said no${comment ? `: ${comment}` : ""}`, `你拒绝了${comment ? `：${comment}` : ""}`);
  if (fromNowOn) return t("you chose the sandbox", "你选择了沙箱");
  if (together) return t("you said yes to all", "你一并同意了");
  if (opened && !always) return t(`you allowed access to ${opened.join(", ")}`, `你放行了 ${opened.join("、")}`);
  if (always) return t(`you said always: ${showRules(rules).en}`, `你选择了始终允许：${showRules(rules).zh}`);
  return command === undefined ? t("you said yes", "你同意了") : t("you edited it", "你修改后运行");
}

export const consentTexts = {
  type: t("Type this into the program?", "向程序输入这些内容吗？"),
  typedInto: (job: number, program: string) => t(`Job ${job}: ${program}`, `后台任务 ${job}：${program}`),
  typedBefore: (keys: string) => t(`Already typed on this line: ${keys}`, `这一行已输入：${keys}`),
  interactive: t("keeps running in a terminal, where the model can type into it", "在终端中保持运行，供模型输入"),
  readOnly: (path: string) => t(`${withTilde(path)} (read-only)`, `${withTilde(path)}（只读）`),
  withoutUndo: (path: string) => t(`${withTilde(path)} (cannot be undone)`, `${withTilde(path)}（无法撤销）`),
  attemptAsks: (attempt: string, task: string) =>
    t(
      `${attempt} needs approval. It works in its own copy of the workspace. Its task: ${task}`,
      `${attempt} 请求批准，它在自己的工作区副本中工作。任务：${task}`,
    ),
  subagentAsks: (agent: string, task: string) =>
    t(`This request is from the subagent ${agent}. Its task: ${task}`, `子代理 ${agent} 发出请求。它的任务：${task}`),
  run: t("Run this command?", "运行这条命令吗？"),
  apply: t("Apply this change?", "应用这处修改吗？"),
  read: t("Read this path?", "读取这个路径吗？"),
  fetch: t("Fetch this page?", "读取这个网页吗？"),
  redirected: (from: string) => t(`${from} redirects here.`, `${from} 重定向到这里。`),
  hostOnce: (host: string) =>
    t(
      `The whole URL goes to ${host}. If you say yes, this conversation can read from that host without asking again.`,
      `完整的网址会发送给 ${host}。同意后，本会话读取该主机时不再询问。`,
    ),
  use: t("Use this tool?", "使用这个工具吗？"),
  folder: (path: string) => t(`in ${path}`, `目录 ${path}`),
  linksTo: (named: string) => t(`reached through the link ${named}`, `经由链接 ${named}`),
  sandboxed: t("in the sandbox", "在沙箱中"),
  unsandboxed: t("runs without a sandbox", "不在沙箱中运行"),
  yesIsUnsandboxed: t('"yes" runs it without the sandbox', "选“同意”则不在沙箱中运行"),
  undoCovers: t(
    "undo restores this folder's files and git state, but not node_modules or effects outside it",
    "可撤销本目录的文件和 git 状态；node_modules 等目录和目录外的影响除外",
  ),
  undoable: t("this can be undone", "可以撤销"),
  goesToModel: t("the file's content is sent to the model", "内容会发送给模型"),
  staysMasked: t(
    "secrets that Reins recognises stay masked, even if you say yes",
    "即使同意，Reins 能识别的机密仍会被遮盖",
  ),
  removesFile: (name: string) => t(`${name} (deleted)`, `${name}（删除）`),
  noPreview: t("No diff can be shown before you agree.", "同意之前无法显示差异。"),
  spaces: (n: number) => t(`⟨${n} blanks⟩`, `⟨${n} 个空白⟩`),
  emptyLines: (n: number) => t(`⟨${n} empty lines⟩`, `⟨${n} 个空行⟩`),
  yes: t("yes", "同意"),
  always: t("always", "始终允许"),
  edit: t("edit", "修改"),
  no: t("no", "拒绝"),
  tell: t("no, and say why", "拒绝并说明"),
  sandbox: t("run in the sandbox from now on", "此后在沙箱中运行"),
  readOnlySandbox: t("run in a read-only sandbox from now on", "此后在只读沙箱中运行"),
  restOfEdits: t("yes to the rest of this turn's edits", "同意本回合其余的修改"),
  explain: t("? explains", "? 查看说明"),
  wouldOnlyRead: t(
    "With the read-only sandbox, plan mode runs commands without asking: they cannot change this folder, and reach only hosts that you allow",
    "选择只读沙箱后，plan 模式下不再询问：命令不能修改本目录，只能访问你放行的主机",
  ),
  open: t("allow it, stay in the sandbox", "放行并留在沙箱中"),
  outside: t("yes, outside", "同意在沙箱外运行"),
  all: (n: number) => t(`yes to all ${n}`, `同意全部 ${n} 条`),
  later: t(
    '"yes to all" also runs these commands; Reins asks separately about other calls:',
    "“同意全部”还包括以下命令；本回复的其他调用会另行询问：",
  ),
  background: t("keeps running in the background", "会在后台持续运行"),
  timeout: (time: string) => t(`for up to ${time}`, `最长 ${time}`),
  wouldSave: (rules: Phrase) =>
    t(`"always" allows in this project: ${rules.en}`, `“始终允许”在本项目放行：${rules.zh}`),
  safeArguments: t(
    "(safe: no secret file, no path outside this folder, no flag that runs code)",
    "（安全参数：不涉及机密文件或工作区外的路径，不带会运行其他代码的选项）",
  ),
  wouldConfine: t(
    '"in the sandbox" stops asking in this conversation: commands can write only in this folder, and reach only hosts that you allow',
    "选“此后在沙箱中运行”后本会话不再询问：命令只能写入本目录，只能访问你放行的主机",
  ),
  wouldOpen: (names: string) =>
    t(
      `The sandbox blocked the command. Choose "allow it" to give access until Reins exits: ${names}`,
      `沙箱拦截了这条命令。选“放行”后，在 Reins 退出之前允许访问：${names}`,
    ),
  noSandbox: t(
    'With a sandbox, you could approve a whole task at once. "reins doctor" explains the setup.',
    "有了沙箱，整个任务只需回答一次。运行 reins doctor 可查看安装方法。",
  ),
};
