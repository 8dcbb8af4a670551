import type { Decision, Mode, Reason } from "../../core/events.ts";
import type { Danger, Judgement } from "../../core/tool.ts";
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
  notLiteral: t("not plain words, so no rule can cover it", "含有展开或复杂语法，规则无法覆盖"),
  variable: t("sets a variable that may change which code runs", "设置的变量可能改变运行的代码"),
  runsInput: t("does what its input says, so no rule can cover it", "行为取决于输入，规则无法覆盖"),
  tooWide: t("reaches too many files to check", "涉及的文件太多，无法逐一检查"),
  redirection: t("redirects to or from a file", "含有文件重定向"),
  hiddenCharacters: t("holds hidden characters", "含有不可见字符"),
  leavesSandbox: t("asks to leave the sandbox", "要求在沙箱外运行"),
  outside: t("outside the workspace", "在工作区之外"),
  protected: t("a protected path, which can run or steer things later", "受保护的路径，可能影响以后的运行"),
  secret: t("may hold secrets", "可能含有机密"),
  dangerous: t("dangerous", "危险"),
  noUndo: t("undo may not be able to take it back", "可能无法撤销"),
  refused: t("refused in every mode", "任何模式下都会拒绝"),
  denyRule: t("forbidden by your rule", "你的规则已禁止"),
  privateAddress: t("the name leads to a private address", "这个域名指向内网地址"),
  hook: t("stopped by your hook", "被你的钩子拦下"),
  gateError: t("the check itself failed", "检查本身出错"),
};

const DANGERS: Record<Danger, Phrase> = {
  delete: t("deletes whole folders", "会递归删除"),
  sudo: t("runs as another user", "以其他用户身份运行"),
  disk: t("writes raw data", "直接写入原始数据"),
  forcePush: t("overwrites remote history", "会覆盖远程历史"),
  discard: t("throws away uncommitted work", "会丢弃未提交的改动"),
  download: t("runs code from the network", "会运行从网络下载的代码"),
  permissions: t("changes permissions all the way down", "会递归修改权限"),
  publish: t("publishes a package", "会发布软件包"),
  power: t("stops the machine", "会关机或重启"),
};

export const MODE_MEANINGS: Record<Mode, Phrase> = {
  plan: t("looks around and proposes; changes nothing", "只查看并提出方案，不做改动"),
  review: t("asks before each edit and command", "每次修改和命令都先询问"),
  ask: t("edits apply; commands ask", "修改直接生效，命令先询问"),
  auto: t("commands run unasked in a sandbox", "命令在沙箱中自动运行"),
  full: t("nothing asks, and there is no sandbox", "一律不询问，也没有沙箱"),
};

/** A rule as people read it, with its marks spelled out. */
function showRule(rule: string): Phrase {
  const [, kind, name = ""] = /^(like|host|tool|pattern|secret|protect):(.*)/s.exec(rule) ?? [];
  if (kind === "like") return t(`any ordinary "${name}"`, `"${name}" 的常规用法`);
  if (kind === "pattern") return t(`"${name}"`, `"${name}"`);
  if (kind === "secret") return t(`${name} must not be read`, `不得读取 ${name}`);
  if (kind === "protect") return t(`${name} must not change`, `不得修改 ${name}`);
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

/** Who decided, and why. */
export function explainDecision(decision: Decision): Phrase {
  const { allowed, by, always, command, comment, rules, fromNowOn, opened, together } = decision;
  const why = explainJudgement(decision);
  if (by === "nobody") return t(`nobody to ask (${why.en})`, `无人可询问（${why.zh}）`);
  if (by === "policy") return why;
  if (!allowed) return t(`you said no${comment ? `: ${comment}` : ""}`, `你拒绝了${comment ? `：${comment}` : ""}`);
  if (fromNowOn) return t("you chose the sandbox", "你选择了沙箱");
  if (together) return t("you said yes to all", "你一并同意了");
  if (opened && !always) return t(`you opened ${opened.join(", ")}`, `你放行了 ${opened.join("、")}`);
  if (always) return t(`you said always: ${showRules(rules).en}`, `你选择了始终允许：${showRules(rules).zh}`);
  return command === undefined ? t("you said yes", "你同意了") : t("you edited it", "你修改后运行");
}

export const consent = {
  readOnly: (path: string) => t(`${withTilde(path)} (read-only)`, `${withTilde(path)}（只读）`),
  withoutUndo: (path: string) => t(`${withTilde(path)} (cannot be undone)`, `${withTilde(path)}（无法撤销）`),
  subagentAsks: (agent: string, task: string) =>
    t(`The subagent ${agent} asks. Its task: ${task}`, `子代理 ${agent} 发出请求。它的任务：${task}`),
  run: t("Run this command?", "运行这条命令吗？"),
  apply: t("Apply this change?", "应用这处修改吗？"),
  read: t("Read this path?", "读取这个路径吗？"),
  fetch: t("Fetch this page?", "读取这个网页吗？"),
  redirected: (from: string) => t(`${from} redirects here.`, `${from} 重定向到这里。`),
  hostOnce: (host: string) =>
    t(
      `The whole URL goes to ${host}. After a yes, this conversation reads from there unasked.`,
      `完整的网址会发送给 ${host}。同意后，本会话读取该主机时不再询问。`,
    ),
  use: t("Use this tool?", "使用这个工具吗？"),
  folder: (path: string) => t(`in ${path}`, `目录 ${path}`),
  linksTo: (named: string) => t(`reached through ${named}`, `经由 ${named}`),
  sandboxed: t("in the sandbox", "在沙箱中"),
  unconfined: t("not sandboxed", "不在沙箱中"),
  undoCovers: t(
    "undo restores this folder's files and git state, but not node_modules or what leaves it",
    "可撤销本目录的文件和 git 状态；node_modules 等目录和目录外的影响除外",
  ),
  undoable: t("undo can take this back", "可以撤销"),
  notUndoable: t("undo cannot take this back", "无法撤销"),
  goesToModel: t("what it holds goes to the model", "内容会发送给模型"),
  removesFile: (name: string) => t(`${name} (deleted)`, `${name}（删除）`),
  noPreview: t("No diff can be shown before you agree.", "同意之前无法显示差异。"),
  spaces: (n: number) => t(`⟨${n} blanks⟩`, `⟨${n} 个空白⟩`),
  emptyLines: (n: number) => t(`⟨${n} empty lines⟩`, `⟨${n} 个空行⟩`),
  yes: t("yes", "同意"),
  always: t("always", "始终允许"),
  edit: t("edit", "修改"),
  no: t("no", "拒绝"),
  tell: t("no, and say why", "拒绝并说明"),
  sandbox: t("in the sandbox", "在沙箱中运行"),
  open: t("open it, stay in the sandbox", "放行并留在沙箱中"),
  outside: t("yes, outside", "同意在沙箱外运行"),
  all: (n: number) => t(`yes to all ${n}`, `同意全部 ${n} 条`),
  later: t(
    '"yes to all" adds these; any other call of this reply asks by itself:',
    "“同意全部”还包括以下命令；本回复的其他调用会另行询问：",
  ),
  background: t("keeps running in the background", "会在后台持续运行"),
  timeout: (time: string) => t(`for up to ${time}`, `最长 ${time}`),
  wouldSave: (rules: Phrase) => t(`"always" allows in this folder: ${rules.en}`, `“始终允许”在本目录放行：${rules.zh}`),
  ordinary: t(
    "(ordinary: no secret or outside path, no flag that runs other code)",
    "（常规：不涉及机密或目录外的路径，不带会运行其他代码的选项）",
  ),
  wouldConfine: t(
    '"in the sandbox" asks no more in this conversation: commands write only here, and reach only hosts that you open',
    "选“在沙箱中运行”后本会话不再询问：命令只能写入本目录，只能访问你放行的主机",
  ),
  wouldOpen: (names: string) =>
    t(
      `The sandbox blocked it. "open it" allows until you leave: ${names}`,
      `沙箱拦截了它。“放行”在退出之前允许：${names}`,
    ),
  noSandbox: t(
    'With a sandbox, one answer would do for a whole task. "reins doctor" says how to get one.',
    "有了沙箱，整个任务只需回答一次。运行 reins doctor 可查看安装方法。",
  ),
};
